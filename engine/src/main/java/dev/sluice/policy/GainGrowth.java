package dev.sluice.policy;

import dev.sluice.cluster.Rank;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Serves the job that gains most speed per milli-GPU, until none gains or nothing is spare. */
final class GainGrowth implements Growth {
  private record Bid(Room.Part part, int workers, double gainPerMilli, int place) {
    static final Comparator<Bid> BEST_FIRST =
        (a, b) ->
            a.gainPerMilli != b.gainPerMilli
                ? Double.compare(b.gainPerMilli, a.gainPerMilli)
                : Integer.compare(a.place, b.place);

    static Bid of(Room.Part part, int place) {
      JobView job = part.job();
      int workers = part.workers() == 0 ? job.spec().minWorkers() : 1;
      double gain = part.workers() == 0 ? job.speedup(workers) / workers : part.gain();
      return new Bid(part, workers, gain / job.workerMilli(), place);
    }
  }

  private final Policy policy;

  /** If the policy starts jobs below their ask, a waiting job bids for its minimum size. */
  GainGrowth(Policy policy) {
    this.policy = policy;
  }

  @Override
  public void grow(Room room) {
    List<Room.Part> line = new ArrayList<>(room.admitted());
    line.removeIf(part -> !room.has(part, 1));
    if (policy.startsBelowAsk() && line.addAll(room.startable())) {
      line.sort(
          Comparator.<Room.Part, Rank>comparing(part -> policy.rank(part.job()))
              .thenComparingLong(part -> part.job().arrival()));
    }
    PriorityQueue<Bid> bids = new PriorityQueue<>(Bid.BEST_FIRST);
    line.forEach(part -> bids.add(Bid.of(part, bids.size())));
    for (Bid bid = bids.poll(); bid != null && bid.gainPerMilli > 0; bid = bids.poll()) {
      if (room.add(bid.part, bid.workers)) {
        bids.add(Bid.of(bid.part, bid.place));
      }
    }
  }
}
