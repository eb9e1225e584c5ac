package dev.sluice.engine.round.draft;

import dev.sluice.cluster.Capacity;
import dev.sluice.cluster.Host;
import dev.sluice.cluster.Shape;
import dev.sluice.cluster.Space;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.StopCost;
import dev.sluice.engine.model.Worker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The room that there would be if every job were gone that one of some standing might displace. A
 * job that would not fit even then needs no search for victims. It follows the drafts' log of
 * changed nodes, so it costs nothing while they stay as they are.
 */
final class Ceiling {
  /**
   * Whom a job might displace.
   *
   * @param priority its own, or {@link #ANY} where a guarantee may speak for it
   * @param soon whether they include those that are safe only for a time
   */
  record Reach(long priority, boolean soon) {
    static final long ANY = Long.MAX_VALUE;
  }

  private final Reach reach;

  /** How many nodes would have each room. */
  private final Map<Space, Integer> alike = new HashMap<>();

  private Space[] rooms = {};
  private long[] lastChange = {};
  private long epoch = -1;
  private long changesSeen;

  /** The most free on any node, or -1 until it is asked for. */
  private int roomiestMilli = -1;

  Ceiling(Reach reach) {
    this.reach = reach;
  }

  boolean holds(Draft draft, Shape shape, int workers) {
    catchUp(draft);
    if (shape.leastMilli() > roomiestMilli()) {
      return false;
    }
    long fit = 0;
    for (Map.Entry<Space, Integer> room : alike.entrySet()) {
      fit += (long) room.getKey().fit(shape) * room.getValue();
      if (fit >= workers) {
        return !shape.isConstrained() || holdsWhereSelected(draft, shape, workers);
      }
    }
    return false;
  }

  private boolean holdsWhereSelected(Draft draft, Shape shape, int workers) {
    List<Host> hosts = draft.capacity().hosts();
    long fit = 0;
    for (int i = 0; i < rooms.length && fit < workers; i++) {
      int here = rooms[i].fit(shape);
      fit += here > 0 && hosts.get(i).isSelectedBy(shape) ? here : 0;
    }
    return fit >= workers;
  }

  private int roomiestMilli() {
    if (roomiestMilli < 0) {
      roomiestMilli = alike.keySet().stream().mapToInt(Space::freeMilli).max().orElse(0);
    }
    return roomiestMilli;
  }

  private void catchUp(Draft draft) {
    Capacity capacity = draft.capacity();
    List<Host> hosts = capacity.hosts();
    long changes = capacity.changes();
    if (epoch != capacity.epoch() || changes - changesSeen > Capacity.LOG_LENGTH) {
      epoch = capacity.epoch();
      rooms = new Space[hosts.size()];
      lastChange = new long[hosts.size()];
      alike.clear();
      hosts.forEach(host -> measure(draft, host));
    } else {
      for (long change = changesSeen; change < changes; change++) {
        int host = capacity.changed(change);
        if (lastChange[host] != changes) {
          lastChange[host] = changes;
          measure(draft, hosts.get(host));
        }
      }
    }
    changesSeen = changes;
  }

  private void measure(Draft draft, Host host) {
    Node node = draft.pool().node(host);
    Space room = host.space();
    for (Worker worker : draft.workersOfAdmitted(node)) {
      if (mightGo(draft, worker.job())) {
        room = room.plus(worker.shape(), worker.devices());
      }
    }
    @Nullable Space old = rooms[host.index()];
    if (!room.equals(old)) {
      if (old != null) {
        alike.computeIfPresent(old, (space, count) -> count == 1 ? null : count - 1);
      }
      alike.merge(room, 1, Integer::sum);
      rooms[host.index()] = room;
      roomiestMilli = -1;
    }
  }

  private boolean mightGo(Draft draft, Job job) {
    boolean outranked =
        job.priority() < reach.priority
            || job.grade().idle()
            || (job.priority() == reach.priority && StopCost.takesTurns(job));
    return (outranked && job.isDisplaceable())
        || (draft.pool().isStoppable(job) && ((outranked && reach.soon) || job.isResizable()));
  }
}
