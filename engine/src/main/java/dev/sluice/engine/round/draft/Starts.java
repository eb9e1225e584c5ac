package dev.sluice.engine.round.draft;

import dev.sluice.cluster.Space;
import dev.sluice.engine.model.AssignmentBudget;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.TeamUse;
import dev.sluice.engine.model.Worker;
import dev.sluice.message.Cause;
import dev.sluice.message.Decision;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Workers start only when their room is really free, and not merely about to be. */
public final class Starts {
  private Starts() {}

  /** Whether nodes, as they are now, and the team's charge have room for all of the workers. */
  public static boolean canStart(Job job, List<Worker> workers) {
    if (job.isStopping() && !job.isStarted()) {
      return false;
    }
    Map<Node, Space> free = new HashMap<>();
    Map<Node, Long> bytes = new HashMap<>();

    for (Worker worker : workers) {
      Node node = worker.node();
      Space space = free.getOrDefault(node, node.free());

      if (!space.fits(worker.shape(), worker.devices())
          || node.heldBytes() + bytes.merge(node, (long) worker.bytes(), Long::sum)
              > AssignmentBudget.NODE_BYTES) {
        return false;
      }
      free.put(node, space.minus(worker.shape(), worker.devices()));
    }
    return job.team().levels().stream()
        .allMatch(level -> staysWithinLimits(level.charge(), workers));
  }

  private static boolean staysWithinLimits(TeamUse before, List<Worker> workers) {
    TeamUse charge = before;
    for (Worker worker : workers) {
      charge = charge.plus(worker.model(), worker.slot().totalMilli());
      if (worker.slot().totalMilli() > 0 && charge.headroomMilli(worker.model()) < 0) {
        return false;
      }
    }
    return true;
  }

  public static Decision start(Job job, List<Worker> workers, String reason) {
    if (!job.isStarted()) {
      return new Decision.Place(job.id(), Worker.slots(workers), reason);
    }
    int size = job.started().size();
    return new Decision.Resize(
        job.id(),
        Worker.slots(workers),
        List.of(),
        Cause.ELASTICITY,
        "",
        "grows from " + size + " to " + Words.workers(size + workers.size()) + ": " + reason);
  }
}
