package dev.sluice.engine.round.admit;

import dev.sluice.config.Settings;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobOrder;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Sketch;
import dev.sluice.engine.model.Team;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Teams of one user that have yet to join a {@link Line}. Each is known only by its {@link Sketch},
 * which tells how soon its turn could come at the earliest. Of thousands, a round gets to few.
 */
final class Latecomers {
  private record Latecomer(Team leaf, Sketch.Wants wants, double leastShare)
      implements Comparable<Latecomer> {
    @Override
    public int compareTo(Latecomer other) {
      int order = against(other.wants.idle(), other.wants.priority(), other.leastShare);
      // Only a bound of 0 can be the share itself, and then the jobs decide.
      return order != 0 || leastShare > 0
          ? order
          : JobOrder.LINE.compare(wants.first(), other.wants.first());
    }

    int against(boolean otherIdle, int otherPriority, double share) {
      int order = Boolean.compare(wants.idle(), otherIdle);
      order = order != 0 ? order : Integer.compare(otherPriority, wants.priority());
      return order != 0 ? order : Double.compare(leastShare, share);
    }
  }

  private final Queue<Latecomer> soonestFirst = new PriorityQueue<>();
  private final long nowMs;
  private final long halfLifeMs;

  Latecomers(Pool pool) {
    nowMs = pool.nowMs();
    halfLifeMs = pool.get(Settings.USE_HALF_LIFE_MS);
  }

  void add(Team leaf, Sketch.Wants wants) {
    soonestFirst.add(new Latecomer(leaf, wants, wants.leastShareAt(nowMs, halfLifeMs)));
  }

  /** Takes out one that may go before this job of a team with this share; with no job, any. */
  @Nullable Team takeAheadOf(@Nullable Job job, double share) {
    Latecomer next = soonestFirst.peek();
    if (next == null) {
      return null;
    }
    int order = job == null ? -1 : next.against(job.grade().idle(), job.priority(), share);
    boolean ahead =
        order < 0
            || (order == 0 && job != null && JobOrder.LINE.compare(next.wants.first(), job) < 0);
    return ahead ? soonestFirst.remove().leaf : null;
  }

  boolean anyMatch(BiPredicate<Team, Sketch.Wants> test) {
    for (Latecomer each : soonestFirst) {
      if (test.test(each.leaf, each.wants)) {
        return true;
      }
    }
    return false;
  }
}
