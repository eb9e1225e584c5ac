package dev.sluice.policy;

import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;

/** As {@link Fifo}, then the sizes with the largest sum of speed-ups: an exact knapsack. */
final class Ffdl extends Fifo {
  /** About a fifth of a second. Past it the table would stall the pool, so growth is by gain. */
  private static final long MOST_STEPS = 200_000_000;

  /** Sums that differ by less are equal, whatever order they were added in. */
  private static final double TIE = 1e-9;

  @Override
  public Optional<Growth> growth() {
    return Optional.of(this::grow);
  }

  private void grow(Room room) {
    List<Room.Part> parts = room.growableByArrival();
    BigInteger unit = BigInteger.ZERO;
    long wantedMilli = 0;
    long choices = 0;
    for (Room.Part part : parts) {
      unit = unit.gcd(BigInteger.valueOf(milli(part)));
      wantedMilli += (long) milli(part) * (part.most() - part.workers());
      choices += part.most() - part.workers();
    }
    int unitMilli = Math.max(1, unit.intValue());
    // With room for all there is nothing to trade, which a capacity of 0 and free workers express.
    boolean scarce = wantedMilli > room.spareMilli();
    long capacity = scarce ? room.spareMilli() / unitMilli : 0;
    if (choices * capacity > MOST_STEPS || parts.size() * capacity > MOST_STEPS / 8) {
      new GainGrowth(this).grow(room);
    } else {
      solve(room, parts, (int) capacity, part -> scarce ? milli(part) / unitMilli : 0);
    }
  }

  private static void solve(
      Room room, List<Room.Part> parts, int capacity, ToIntFunction<Room.Part> units) {
    short[][] extra = new short[parts.size()][capacity + 1];
    double[] best = new double[capacity + 1];
    for (int i = 0; i < parts.size(); i++) {
      best = withJob(best, parts.get(i), units.applyAsInt(parts.get(i)), extra[i]);
    }
    // Going backwards, each job takes the fewest workers that an optimum allows.
    int left = capacity;
    for (int i = parts.size() - 1; i >= 0; i--) {
      room.add(parts.get(i), extra[i][left]);
      left -= extra[i][left] * units.applyAsInt(parts.get(i));
    }
  }

  /** The best gain for each capacity once this job competes too, and what it then gets. */
  private static double[] withJob(double[] before, Room.Part part, int units, short[] extra) {
    double[] after = before.clone();
    double speed = part.job().speedup(part.workers());
    for (int more = 1; part.workers() + more <= part.most(); more++) {
      double gain = part.job().speedup(part.workers() + more) - speed;
      int cost = more * units;
      for (int capacity = cost; capacity < before.length; capacity++) {
        double sum = before[capacity - cost] + gain;
        if (sum > after[capacity] + TIE) {
          after[capacity] = sum;
          extra[capacity] = (short) more;
        }
      }
    }
    return after;
  }

  private static int milli(Room.Part part) {
    return part.job().spec().shape().leastMilli();
  }
}
