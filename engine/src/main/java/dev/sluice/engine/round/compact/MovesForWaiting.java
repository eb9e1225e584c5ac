package dev.sluice.engine.round.compact;

import static java.util.Objects.requireNonNull;

import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Reservation;
import dev.sluice.engine.round.admit.Admission;
import dev.sluice.engine.round.draft.Commit;
import dev.sluice.engine.round.draft.Draft;
import dev.sluice.engine.round.draft.Drafts;
import dev.sluice.engine.round.draft.Words;
import dev.sluice.engine.round.reserve.Reservations;
import dev.sluice.engine.rules.StrictOrder;
import dev.sluice.message.Decision;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Helps one waiting job at a time that would fit but for fragmentation. */
public final class MovesForWaiting {
  private final Pool pool;
  private final Drafts drafts;
  private final Reservations reservations;
  private final Consumer<Decision> decide;

  public MovesForWaiting(
      Pool pool, Drafts drafts, Reservations reservations, Consumer<Decision> decide) {
    this.pool = pool;
    this.drafts = drafts;
    this.reservations = reservations;
    this.decide = decide;
  }

  public void run() {
    for (Job job : pool.index().reserving()) {
      if (requireNonNull(job.reservation()).reason() == Reservation.Reason.COMPACTION) {
        goOn(job);
        return;
      }
    }
    if (Move.budget(pool) <= 0 || pool.ledger().capacity().freeMilli() == 0) {
      return;
    }
    for (Job job : reservations.candidates(this::hasEnoughInAll)) {
      Draft draft = drafts.open();
      Optional<MoveSearch.Solution> solution =
          draft.mightFitNow(job)
              ? new MoveSearch(draft).solve(job, node -> node.reservation() == null)
              : Optional.empty();
      if (solution.isPresent()) {
        List<Node> nodes = solution.get().nodes();
        reservations.grant(
            job,
            Reservation.Reason.COMPACTION,
            nodes,
            0,
            "there are enough free GPUs, but scattered; "
                + Words.some(nodes.stream().map(Node::name).toList())
                + " will be cleared for it");
        move(job, solution.get());
        return;
      }
    }
  }

  /** Whether there are enough free GPUs for it, and it may have them. */
  private boolean hasEnoughInAll(Bucket bucket) {
    Bucket.Key key = bucket.key();
    return bucket.gpuMilli() > 0
        && bucket.gpuMilli() <= pool.ledger().capacity().freeMilli()
        && key.mayDisplace()
        && key.roles().isEmpty()
        && StrictOrder.head(pool.ledger(), bucket.team()).orElse(bucket.first()) == bucket.first();
  }

  private void goOn(Job job) {
    Optional<MoveSearch.Solution> rest =
        Move.budget(pool) > 0
            ? new MoveSearch(drafts.open()).solve(job, node -> node.isReservedFor(job))
            : Optional.empty();
    rest.ifPresent(solution -> move(job, solution));
    if (rest.isEmpty() && pool.index().moving() == 0) {
      reservations.release(job, "moving jobs can no longer make room for it");
      // The nodes are open again, and others may fit there.
      Draft draft = drafts.open();
      Admission.run(draft);
      new Commit(pool, decide).of(draft);
    }
  }

  private void move(Job helped, MoveSearch.Solution solution) {
    solution.moves().stream()
        .limit(Move.budget(pool))
        .map(move -> move.decision(helped.id(), "to make room for " + helped.id()))
        .toList()
        .forEach(decide);
  }
}
