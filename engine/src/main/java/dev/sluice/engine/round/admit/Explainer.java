package dev.sluice.engine.round.admit;

import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Outlook;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Team;
import dev.sluice.engine.rules.NoRoom;
import dev.sluice.engine.rules.Refusal;
import dev.sluice.engine.rules.Rules;
import dev.sluice.engine.rules.StrictOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Says why jobs wait, at one moment of one pool. */
public final class Explainer {
  private final Outlook outlook;
  private final NoRoom noRoom = new NoRoom();
  private final Map<Team, Optional<Job>> heads = new HashMap<>();

  public Explainer(Pool pool) {
    outlook = pool.ledger();
  }

  public Refusal why(Job job) {
    Refusal refusal = Rules.refusal(outlook, job).orElseGet(() -> noRoom.refusal(outlook, job));
    return heads
        .computeIfAbsent(job.team(), team -> StrictOrder.head(outlook, team))
        .filter(head -> head != job && !refusal.isOutright())
        .map(StrictOrder::behind)
        .orElse(refusal);
  }
}
