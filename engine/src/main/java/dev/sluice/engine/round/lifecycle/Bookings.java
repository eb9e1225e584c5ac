package dev.sluice.engine.round.lifecycle;

import static java.util.Comparator.comparing;

import dev.sluice.cluster.Shape;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.config.Names;
import dev.sluice.config.Settings;
import dev.sluice.config.Spans;
import dev.sluice.engine.model.Deadlines;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.round.draft.Words;
import dev.sluice.engine.rules.BookedNode;
import dev.sluice.message.Cause;
import dev.sluice.message.Decision;
import dev.sluice.message.Order;
import dev.sluice.message.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Books an operator's windows, clears their nodes in time, and opens them again. */
public final class Bookings {
  /** With the longest names, these fit a status record. */
  private static final int MOST_BOOKED_NODES = 4096;

  private final Pool pool;
  private final Consumer<Decision> decide;

  public Bookings(Pool pool, Consumer<Decision> decide) {
    this.pool = pool;
    this.decide = decide;
  }

  /** When a window next closes or ends, in pool time. */
  public long dueMs() {
    return pool.windows().isEmpty()
        ? Spans.NEVER
        : pool.poolTimeAt(
            pool.windows().all().stream().mapToLong(this::changesMs).min().orElseThrow());
  }

  public void run() {
    for (Window window : pool.windows().all()) {
      if (window.untilMs() <= pool.position().timeMs()) {
        decide.accept(new Decision.Unbook(window, "the reservation " + window.name() + " is over"));
      } else if (changesMs(window) <= pool.position().timeMs()) {
        decide.accept(
            new Decision.Book(
                window.close(), Words.some(window.nodes()) + " closed " + window.describe()));
      }
    }
    if (pool.is(Settings.PREEMPTION) && !pool.is(Settings.PAUSED)) {
      pool.windows().all().stream().filter(Window::closed).forEach(this::clear);
    }
  }

  /** The window that the order asks for, with its nodes. Throws if it cannot be had. */
  Window check(Order.Book order) {
    Window asked = order.window();
    Limits.check(asked.untilMs() > pool.position().timeMs(), "it ends in the past");
    Limits.check(
        pool.windows().find(asked.name()) == null, "there is a reservation of that name already");
    Limits.check(
        pool.windows().all().size() < Limits.LIST_ITEMS,
        "a pool has at most " + Limits.LIST_ITEMS + " reservations");
    if (!asked.team().isEmpty()
        && pool.is(Settings.KNOWN_TEAM)
        && !pool.settings().teams().containsKey(asked.team())) {
      throw Names.unknown("team", asked.team(), pool.settings().teams().keySet());
    }
    for (String node : asked.nodes()) {
      if (pool.nodes().find(node) == null) {
        throw Names.unknown("node", node, pool.nodes().sorted().stream().map(Node::name).toList());
      }
      Optional<Window> clash = clash(node, asked);
      if (clash.isPresent()) {
        throw new BadInputException(node + " is reserved already, " + clash.get().describe());
      }
    }
    Window window = asked.on(order.gpus() == 0 ? asked.nodes() : choose(order));
    Limits.range(
        "the number of nodes in all reservations",
        window.nodes().size()
            + pool.windows().all().stream().mapToLong(other -> other.nodes().size()).sum(),
        0,
        MOST_BOOKED_NODES);
    return window;
  }

  /** What the window gets, and what will be in its way. */
  String describe(Window window) {
    List<String> staying = jobsOn(window).filter(job -> !mayStop(job)).map(Job::id).toList();
    return "reserved "
        + Words.some(window.nodes())
        + " "
        + window.describe()
        + (staying.isEmpty()
            ? ""
            : " (" + Words.some(staying) + " cannot be stopped, and may still run then)");
  }

  /**
   * Whole nodes: first those on which nothing would outstay the window's start, then the least
   * busy.
   */
  private List<String> choose(Order.Book order) {
    Shape gpu =
        Shape.ofGpus(1).withModels(order.model().isEmpty() ? List.of() : List.of(order.model()));
    List<Node> candidates =
        pool.nodes().sorted().stream()
            .filter(node -> node.takesWork() && node.host().whenEmpty().fit(gpu) > 0)
            .filter(node -> clash(node.name(), order.window()).isEmpty())
            .sorted(
                comparing(
                        (Node node) ->
                            node.jobs().stream()
                                .anyMatch(job -> isInTheWay(job, order.window()) && !mayStop(job)))
                    .thenComparingInt(node -> node.workers().size()))
            .toList();
    List<String> chosen = new ArrayList<>();
    long gpus = 0;
    for (int i = 0; i < candidates.size() && gpus < order.gpus(); i++) {
      chosen.add(candidates.get(i).name());
      gpus += candidates.get(i).host().whenEmpty().fit(gpu);
    }
    Limits.check(
        gpus >= order.gpus(), "only " + gpus + " such GPUs are in service and not reserved then");
    return chosen;
  }

  private Optional<Window> clash(String node, Window window) {
    return pool.windows().on(node).stream()
        .filter(other -> other.overlaps(window.fromMs(), window.untilMs()))
        .findFirst();
  }

  private void clear(Window window) {
    Set<String> nodes = Set.copyOf(window.nodes());
    for (Job job : jobsOn(window).filter(this::mayStop).toList()) {
      List<Worker> there =
          job.workers(worker -> worker.isStarted() && nodes.contains(worker.node().name()));
      if (!there.isEmpty()) {
        if (job.isPromised()) {
          decide.accept(new Decision.Unreserve(job.id(), "it must leave reserved nodes first"));
        }
        decide.accept(
            WorkerEnds.without(
                job,
                there,
                Cause.RESERVATION,
                Words.nodes(there) + " is reserved " + window.describe()));
      }
    }
  }

  private Stream<Job> jobsOn(Window window) {
    return window.nodes().stream()
        .map(pool.nodes()::find)
        .filter(Objects::nonNull)
        .flatMap(node -> node.jobs().stream())
        .distinct()
        .filter(job -> isInTheWay(job, window));
  }

  private boolean isInTheWay(Job job, Window window) {
    return job.isStarted()
        && Deadlines.endsByMs(pool, job) > pool.poolTimeAt(window.fromMs())
        && !BookedNode.isFor(pool, window, job);
  }

  private boolean mayStop(Job job) {
    return pool.isStoppable(job) && pool.is(Settings.PREEMPTION);
  }

  /** Its nodes close one grace period early, so that they are empty on time. */
  private long changesMs(Window window) {
    return window.closed() ? window.untilMs() : window.fromMs() - pool.get(Settings.STOP_GRACE_MS);
  }
}
