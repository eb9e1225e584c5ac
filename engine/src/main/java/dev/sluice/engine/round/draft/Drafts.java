package dev.sluice.engine.round.draft;

import dev.sluice.cluster.Capacity;
import dev.sluice.config.Settings;
import dev.sluice.engine.model.Pool;
import dev.sluice.flow.graph.FlowGraph;
import dev.sluice.placement.Placer;
import dev.sluice.placement.Placers;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Opens drafts, one at a time. They share a copy of the pool's room and a placer on it, which
 * follow the pool from one draft to the next, so a draft costs what has changed.
 */
public final class Drafts {
  /** Each costs memory and time for every node, so further standings make do with the highest. */
  private static final int MOST_CEILINGS = 16;

  private final Pool pool;
  private final Consumer<FlowGraph> flowRounds;
  private final Capacity capacity = new Capacity();
  private final Map<Ceiling.Reach, Ceiling> ceilings = new HashMap<>();
  private @Nullable Settings settings;
  private @Nullable Placer placer;

  public Drafts(Pool pool, Consumer<FlowGraph> flowRounds) {
    this.pool = pool;
    this.flowRounds = flowRounds;
  }

  /** A draft of the pool as it is now. It is good until the next draft or decision. */
  public Draft open() {
    capacity.follow(pool.ledger().capacity());
    if (placer == null || settings != pool.settings()) {
      settings = pool.settings();
      ceilings.clear();
      placer = Placers.create(settings.placement(), capacity, pool.demand(), flowRounds);
    }
    return new Draft(pool, capacity, placer, this::ceiling);
  }

  private Ceiling ceiling(Ceiling.Reach reach) {
    boolean own = ceilings.size() < MOST_CEILINGS || ceilings.containsKey(reach);
    return ceilings.computeIfAbsent(
        own ? reach : new Ceiling.Reach(Ceiling.Reach.ANY, reach.soon()), Ceiling::new);
  }
}
