package dev.sluice.engine.round.resize;

import static java.util.Objects.requireNonNull;

import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobBag;
import dev.sluice.engine.round.draft.Draft;
import dev.sluice.engine.round.preempt.Displacement;
import dev.sluice.engine.round.preempt.VictimSet;
import dev.sluice.engine.rules.Need;
import dev.sluice.message.Cause;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Gives bags the workers that their items could keep busy. */
final class BagSizing {
  private final Draft draft;
  private final Growing growing;

  BagSizing(Draft draft) {
    this.draft = draft;
    this.growing = new Growing(draft);
  }

  /** They are in line order. */
  void grow(List<Job> bags) {
    if (bags.stream().map(Job::team).distinct().count() > 1) {
      growByWeight(bags);
    } else {
      bags.forEach(job -> growBag(job, Integer.MAX_VALUE, List.of()));
    }
  }

  /**
   * A worker at a time, for the team with the smallest share. A bag that has given a worker takes
   * none.
   */
  private void growByWeight(List<Job> bags) {
    List<Job> hungry = new ArrayList<>(bags);
    while (!hungry.isEmpty()) {
      Job job = Collections.min(hungry, (a, b) -> Displacement.byShare(draft, a.team(), b.team()));
      Map<Job, Integer> sizes = bags.stream().collect(Collectors.toMap(bag -> bag, growing::size));
      growBag(job, 1, bags);
      hungry.removeIf(
          bag -> growing.size(bag) < requireNonNull(sizes.get(bag)) + (bag == job ? 1 : 0));
    }
  }

  private void growBag(Job job, int mostPerLane, List<Job> rivals) {
    JobBag bag = requireNonNull(job.bag());
    for (int lane = 0; lane < bag.lanes(); lane++) {
      int size = growing.size(job);
      int more = Math.min(mostPerLane, bag.wanted(lane, draft.workers(job)));
      growing.grow(job, lane, more, List.of());
      for (Need need :
          more > 0 && !rivals.isEmpty() && draft.mayPreempt()
              ? Need.options(draft, job, lane, more)
              : List.<Need>of()) {
        if (growing.size(job) == size) {
          takeFrom(rivals, need.only(node -> growing.isNearPeers(job, node)));
        }
      }
    }
  }

  private void takeFrom(List<Job> rivals, Need need) {
    VictimSet victims = new VictimSet(draft, need);
    for (Job rival : rivals) {
      if (rival.priority() <= need.job().priority() && draft.pool().isStoppable(rival)) {
        victims.shrink(
            rival,
            rival.spec().minWorkers(),
            workers -> Displacement.evensOut(need, workers) ? Cause.ELASTICITY : Cause.NONE);
      }
    }
    victims.carryOut(stopped -> {});
  }
}
