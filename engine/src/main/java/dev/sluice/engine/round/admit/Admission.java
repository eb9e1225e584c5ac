package dev.sluice.engine.round.admit;

import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Sketch;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.round.draft.Draft;
import dev.sluice.engine.round.draft.Plan;
import dev.sluice.engine.round.preempt.Givers;
import dev.sluice.engine.round.preempt.VictimSearch;
import dev.sluice.engine.rules.Need;
import dev.sluice.engine.rules.Rules;
import dev.sluice.message.Cause;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Walks the {@link Line} and gives each waiting job what it asks, from free room or from jobs that
 * it may displace. Those are tried again in their turn, so the result is what admitting every job
 * to an empty pool would give, at a cost that follows what changes.
 */
public final class Admission implements Line.Server {
  /** Teams can displace each other, so a job's turns are counted. */
  private static final int MOST_TURNS = 3;

  private final Pool pool;
  private final Draft draft;
  private final Line line;
  private final Map<Job, Integer> turns = new HashMap<>();
  private @Nullable Givers givers;

  private Admission(Draft draft) {
    this.pool = draft.pool();
    this.draft = draft;
    this.line = new Line(draft);
  }

  public static void run(Draft draft) {
    if (draft.pool().index().waiting() > 0) {
      new Admission(draft).run();
    }
  }

  private void run() {
    line.serve(this);
    if (draft.placer().solvesBatches() && !pool.policy().blocks()) {
      new BatchPlacement(draft).solve(line.refused());
    }
  }

  @Override
  public boolean serve(Job job, boolean guaranteedOnly) {
    if (job.isStarted() && !guaranteedOnly && goesBack(job)) {
      return true;
    }
    if (!mightServe(job, guaranteedOnly)) {
      return false;
    }
    List<Need> options = Need.options(draft, job);
    options = guaranteedOnly ? options.stream().filter(Need::isGuaranteed).toList() : options;
    boolean served =
        job.spec().roles().isEmpty() ? give(options, this::retry) : giveAllRoles(job, options);
    if (served && job.isStarted()) {
      sendHome(job);
    }
    return served;
  }

  @Override
  public boolean mightServe(Job job, boolean guaranteedOnly) {
    if (guaranteedOnly && !job.team().hasGuarantee()) {
      return false;
    }
    if (job.isStarted()) {
      return true;
    }
    if (job.bucket() != null && job.bucket().wasSearchedInVain() && !draft.mightFitNow(job)) {
      return false;
    }
    long milli = (long) pool.ask(job) * job.spec().shape().leastMilli();
    for (Need need : Need.options(draft, job)) {
      if ((!guaranteedOnly || need.isGuaranteed())
          && (milli <= draft.capacity().freeMilli()
              || (draft.mayPreempt() && !givers().haveNothingFor(need)))) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean mightServe(Sketch.Wants wants) {
    return wants.leastMilli() <= draft.capacity().freeMilli()
        || (draft.mayPreempt() && !givers().haveNothingFor(wants));
  }

  /** Meets one of the needs, from free room if any can be. */
  private boolean give(List<Need> options, Consumer<Job> stopped) {
    boolean served = false;
    for (int i = 0; !served && i < options.size(); i++) {
      served = draft.place(options.get(i));
    }
    for (int i = 0; !served && i < options.size() && draft.mayPreempt(); i++) {
      served =
          !options.get(i).isRefusedOutright()
              && new VictimSearch(draft, options.get(i), givers()).run(stopped);
    }
    return served;
  }

  private Givers givers() {
    if (givers == null) {
      givers = new Givers(draft);
    }
    return givers;
  }

  /** Whole or not at all, and without victims if that can be. */
  private boolean giveAllRoles(Job job, List<Need> options) {
    if (options.stream().anyMatch(draft::placeWithRoles)) {
      return true;
    }
    for (Need first : options) {
      int mark = draft.mark();
      List<Job> stopped = new ArrayList<>();
      if (give(List.of(first), stopped::add)
          && draft.laterRoles(job).allMatch(role -> give(role, stopped::add))) {
        stopped.forEach(this::retry);
        return true;
      }
      draft.undo(mark);
    }
    return false;
  }

  /** Whether a displaced job can have its own room after all. */
  private boolean goesBack(Job job) {
    return Rules.refusal(draft, job)
            .filter(refusal -> refusal.isOutright() && refusal.cause() != Cause.INCOMPLETE)
            .isEmpty()
        && draft.restore(home(job));
  }

  /** The workers that a displaced job would go on with. */
  private List<Worker> home(Job job) {
    return job.isResizable()
        ? job.live().stream()
            .filter(worker -> worker.slot().lane() == 0)
            .limit(pool.ask(job))
            .toList()
        : job.live();
  }

  /**
   * A displaced job has found room after all. It can stay where it runs if the jobs that were given
   * its place, which have not started, can have the other room instead.
   */
  private void sendHome(Job job) {
    int mark = draft.mark();
    List<Worker> home = home(job);
    Set<Node> nodes = home.stream().map(Worker::node).collect(Collectors.toSet());
    draft.removeAll(draft.workers(job));
    List<Need> lifted = new ArrayList<>();
    for (Plan plan : List.copyOf(draft.plans())) {
      Need need = plan.need();
      if (need != null
          && plan.gained().stream().anyMatch(worker -> nodes.contains(worker.node()))) {
        lifted.add(need);
        draft.removeAll(plan.gained());
      }
    }
    if (!draft.restore(home) || !lifted.stream().allMatch(draft::placeWithRoles)) {
      draft.undo(mark);
    }
  }

  private void retry(Job job) {
    if (turns.merge(job, 1, Integer::sum) < MOST_TURNS) {
      line.rejoin(job);
    }
  }
}
