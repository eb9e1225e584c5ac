package dev.sluice.intake;

import dev.sluice.message.Decision;
import dev.sluice.message.Issued;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The decisions that other engine versions made past the point that a scheduler resumes from. */
final class Inheritance {
  private final String version;
  private final Iterator<Issued> written;
  private final Consumer<String> lost;
  private long seq;
  private long highestSeq;
  private @Nullable Issued next;

  /** {@code lost} hears of decisions that were made but not written, which none can make again. */
  Inheritance(String version, long seq, Iterator<Issued> written, Consumer<String> lost) {
    this.version = version;
    this.seq = seq;
    this.written = written;
    this.lost = lost;
    advance();
  }

  boolean isExhausted() {
    return next == null;
  }

  /** Those that were made on this entry. */
  List<Decision> take(long offset) {
    List<Decision> decisions = new ArrayList<>();
    boolean whole = true;
    while (next != null && next.journalOffset() <= offset) {
      decisions.add(next.decision());
      whole = next.last();
      advance();
    }
    if (!whole) {
      lose();
    }
    return decisions;
  }

  private void advance() {
    next = null;
    while (written.hasNext()) {
      Issued issued = written.next();
      // This version's own decisions are made again, to the byte.
      if (!issued.engineVersion().equals(version)) {
        highestSeq = Math.max(highestSeq, issued.seq());
        if (issued.seq() == seq + 1) {
          seq++;
          next = issued;
          return;
        }
      }
    }
    if (highestSeq > seq) {
      lose();
    }
  }

  private void lose() {
    lost.accept(
        "the engine version before this one stopped without writing seq "
            + (seq + 1)
            + ". Rebuild with that version, run it, and stop it with a savepoint");
  }
}
