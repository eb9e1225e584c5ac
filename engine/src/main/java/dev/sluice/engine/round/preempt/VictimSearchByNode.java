package dev.sluice.engine.round.preempt;

import static java.util.Comparator.comparingInt;

import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Team;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.round.draft.Draft;
import dev.sluice.engine.rules.Need;
import dev.sluice.engine.rules.RoomCount;
import dev.sluice.message.Cause;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * Looks for victims a node at a time, the emptiest first, and keeps only those that make room for a
 * worker. It looks at every running job, so it is for when going by the line is not enough.
 */
public final class VictimSearchByNode {
  private final Pool pool;
  private final Need need;
  private final BiFunction<Job, List<Worker>, Cause> grounds;
  private final VictimSet victims;

  /** The function says why these workers of a job may go, or NONE. */
  public VictimSearchByNode(Draft draft, Need need, BiFunction<Job, List<Worker>, Cause> grounds) {
    this.pool = draft.pool();
    this.need = need;
    this.grounds = grounds;
    this.victims = new VictimSet(draft, need);
  }

  /** The offers made, which the caller must carry out or rehearse. */
  public VictimSet run() {
    search();
    return victims;
  }

  /**
   * The same, but if that fails, again after its own team's jobs have made room for it within a
   * guarantee.
   */
  public VictimSet runForGuarantee() {
    search();
    Team guarantor = need.job().team().guarantor();
    if (victims.isEnough()
        || need.isGuaranteed()
        || need.milli() > guarantor.quota().totalGuaranteeMilli()) {
      return victims;
    }
    pool.nodes().sorted().stream()
        .flatMap(node -> node.jobs().stream())
        .filter(job -> job.isAdmitted() && job.team().levels().contains(guarantor))
        .forEach(
            job -> {
              if (!need.isGuaranteed() && mayGo(job)) {
                victims.stop(job, grounds.apply(job, victims.remaining(job)));
              }
            });
    if (need.isGuaranteed()) {
      search();
    }
    return victims;
  }

  private void search() {
    int mark = victims.mark();
    for (List<Node> domain : domains()) {
      for (int i = 0; i < domain.size() && !victims.isEnough(); i++) {
        clear(domain.get(i));
      }
      if (victims.isEnough()) {
        break;
      }
      victims.withdraw(mark);
    }
  }

  private Iterable<List<Node>> domains() {
    Map<String, List<Node>> domains = new LinkedHashMap<>();
    need.outlook().capacity().hosts().stream()
        .map(pool::node)
        .filter(need::couldUse)
        .sorted(
            comparingInt((Node node) -> -need.outlook().room(node).freeMilli())
                .thenComparing(Node.BY_NAME))
        .forEach(
            node ->
                domains
                    .computeIfAbsent(RoomCount.domain(need, node), name -> new ArrayList<>())
                    .add(node));
    return domains.values();
  }

  private void clear(Node node) {
    int mark = victims.mark();
    List<Job> jobs = new ArrayList<>(node.jobs());
    jobs.removeIf(job -> job == need.job() || !job.isAdmitted());
    if (jobs.stream().noneMatch(job -> job.isResizable() || mayGo(job))) {
      jobs.clear();
    }
    jobs = LeastLoss.sort(jobs, pool.nowMs());
    for (Job job : jobs) {
      if (pool.index().resizable().contains(job) && pool.isStoppable(job)) {
        victims.shrink(
            job,
            pool.ask(job),
            workers -> isOn(node, workers) ? Displacement.spareGrounds(need, workers) : Cause.NONE);
        victims.shrink(
            job,
            job.spec().minWorkers(),
            workers ->
                isOn(node, workers)
                    ? Displacement.asShrink(grounds.apply(job, workers))
                    : Cause.NONE);
      }
    }
    for (Job job : jobs) {
      List<Worker> workers = victims.remaining(job);
      if (!victims.isEnough() && isOn(node, workers)) {
        Cause cause = grounds.apply(job, workers);
        if (cause != Cause.NONE) {
          victims.stop(job, cause);
        }
      }
    }
    if (!victims.isEnough()) {
      victims.withdrawUseless(mark);
    }
  }

  private boolean mayGo(Job job) {
    List<Worker> workers = victims.remaining(job);
    return !workers.isEmpty() && grounds.apply(job, workers) != Cause.NONE;
  }

  private static boolean isOn(Node node, List<Worker> workers) {
    return workers.stream().anyMatch(worker -> worker.node() == node);
  }
}
