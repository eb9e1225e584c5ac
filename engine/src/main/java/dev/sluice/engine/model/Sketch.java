package dev.sluice.engine.model;

import org.jspecify.annotations.Nullable;

/**
 * What a round needs to know of one user to leave them alone, by the ledger. It is kept until one
 * of their jobs changes, since visiting thousands of users' jobs would cost more than all the rest.
 *
 * @param alone whether no other user is under the same topmost team, and no guarantee. The shares
 *     are that team's, and hold only if so
 */
public record Sketch(Team leaf, boolean alone, @Nullable Wants wants, @Nullable Gives gives) {
  /**
   * Of the waiting jobs.
   *
   * @param idle of the first, as is {@code priority}
   * @param outranksOwn whether the first is ahead of one of the user's own victims
   * @param leastShare what the team would have borrowed, for its weight, with the smallest
   * @param share its {@linkplain Teams#share share} at {@code atMs}
   * @param fading whether its past use is on the way down
   */
  public record Wants(
      Job first,
      boolean idle,
      int priority,
      boolean outranksOwn,
      long leastMilli,
      double leastShare,
      double share,
      long atMs,
      boolean fading) {
    /** Past use fades no faster than this. The margins cover rounding. */
    public double leastShareAt(long nowMs, long halfLifeMs) {
      double faded = fading ? (double) (nowMs - atMs) / halfLifeMs : 0;
      return Math.max(0, share * (1 - 1e-12 - faded) - 1e-12);
    }
  }

  /**
   * Of the first job that would be displaced.
   *
   * @param owedNothing whether it is idle or has no GPUs, so that no share or guarantee speaks for
   *     it
   * @param share what the team would still have borrowed, for its weight, after the least loss
   */
  public record Gives(int priority, boolean idle, boolean owedNothing, double share) {}

  static Sketch of(Pool pool, Team leaf) {
    Team root = leaf.root();
    Job victim = leaf.hasVictims() ? pool.index().firstVictim(leaf) : null;
    return new Sketch(
        leaf,
        root.leaves.size() == 1 && !leaf.hasGuarantee(),
        leaf.line().isEmpty() ? null : wants(pool, leaf, victim),
        victim == null
            ? null
            : new Gives(
                victim.priority(),
                victim.grade().idle(),
                victim.grade().idle() || Worker.milli(victim.live) == 0,
                root.target.shareWith(TeamUse.OTHER_MODELS, -1)));
  }

  private static Wants wants(Pool pool, Team leaf, @Nullable Job victim) {
    Team root = leaf.root();
    Job first = leaf.line().get(0).first();
    long leastMilli = Long.MAX_VALUE;
    for (Bucket bucket : leaf.line()) {
      leastMilli = Math.min(leastMilli, bucket.gpuMilli());
    }
    return new Wants(
        first,
        first.grade().idle(),
        first.priority(),
        victim != null && JobOrder.LINE.compare(first, victim) < 0,
        leastMilli,
        root.target.shareWith(TeamUse.OTHER_MODELS, leastMilli),
        pool.teams().share(pool.ledger(), root),
        pool.nowMs(),
        root.past != null && root.past.meanMilli() > root.past.borrowedMilli());
  }
}
