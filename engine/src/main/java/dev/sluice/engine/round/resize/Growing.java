package dev.sluice.engine.round.resize;

import dev.sluice.cluster.Phase;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.round.draft.Draft;
import dev.sluice.engine.round.preempt.Displacement;
import dev.sluice.engine.round.preempt.VictimSet;
import dev.sluice.engine.rules.Need;
import dev.sluice.policy.Room;
import java.util.List;

/** Gives more workers to a job that has some in the draft. */
record Growing(Draft draft) {
  /** Adds up to so many workers: first those that the draft took from it, which need no restart. */
  void grow(Job job, int lane, int more, List<Room.Part> givers) {
    if (more <= 0) {
      return;
    }
    int wanted = size(job) + more;
    // A job that is to start anew elsewhere cannot keep a part of its old gang.
    boolean goesOn = draft.workers(job).get(0).phase() != Phase.PLANNED;
    for (Worker worker : goesOn ? draft.plan(job).lost() : List.<Worker>of()) {
      if (size(job) < wanted && worker.slot().lane() == lane && !hasIndexOf(job, worker)) {
        draft.restore(List.of(worker));
      }
    }
    for (Need option : Need.options(draft, job, lane, more)) {
      Need need = option.withWorkers(wanted - size(job)).only(node -> isNearPeers(job, node));
      if (need.workers() > 0 && !draft.place(need)) {
        VictimSet victims = victims(need, givers);
        victims.settleForLess();
        victims.carryOut(stopped -> {});
      }
    }
  }

  VictimSet victims(Need need, List<Room.Part> givers) {
    VictimSet victims = new VictimSet(draft, need);
    for (int i = 0; i < givers.size() && !victims.isEnough(); i++) {
      Room.Part part = givers.get(i);
      victims.shrink(
          (Job) part.job(), part.workers(), workers -> Displacement.spareGrounds(need, workers));
    }
    return victims;
  }

  boolean isNearPeers(Job job, Node node) {
    Node peer = draft.workers(job).get(0).node();
    return switch (job.spec().topology()) {
      case ONE_NODE -> node == peer;
      case ONE_RACK -> node.host().rack().equals(peer.host().rack());
      case PACKED, SPREAD -> true;
    };
  }

  private boolean hasIndexOf(Job job, Worker worker) {
    return draft.workers(job).stream()
        .anyMatch(other -> other.slot().index() == worker.slot().index());
  }

  int size(Job job) {
    return draft.workers(job).size();
  }
}
