package dev.sluice.audit;

import static java.util.Objects.requireNonNull;

import dev.sluice.audit.Audit.Stretch;
import dev.sluice.engine.Engine;
import dev.sluice.flow.graph.FlowGraph;
import dev.sluice.history.PoolImage;
import dev.sluice.message.Entry;
import dev.sluice.message.Issued;
import dev.sluice.schema.Decision;
import dev.sluice.schema.HistoryRecord;
import dev.sluice.wire.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/**
 * Runs the engine over one pool's journal and compares its decisions with the stored ones, in all
 * but the wording of their reasons. Stretches that another version wrote or took over are applied
 * rather than derived. After a mismatch the two histories have parted, so it stops there.
 */
public final class Derivation implements Consumer<HistoryRecord> {

  /** The first decision that differs. A side that has none there is null. */
  public record Mismatch(
      String pool,
      long journalOffset,
      long seq,
      String problem,
      @Nullable Decision stored,
      @Nullable Decision derived) {}

  private final String pool;
  private final Handovers handovers;
  private final Engine engine;

  private final List<Decision> stored = new ArrayList<>();
  private final List<Decision> derived = new ArrayList<>();
  private final List<Stretch> stretches = new ArrayList<>();
  private @Nullable HistoryRecord entry;
  private String version;
  private @Nullable Mismatch mismatch;

  /** {@code flowRounds} hears of each flow network solved, with the journal offset of its round. */
  public Derivation(
      String pool,
      Optional<PoolImage> start,
      Handovers handovers,
      BiConsumer<Long, FlowGraph> flowRounds) {
    this.pool = pool;
    this.handovers = handovers;
    Engine.Listener listener =
        new Engine.Listener() {
          @Override
          public void decided(Issued decision) {
            derived.add(Wire.toAvro(decision));
          }

          @Override
          public void flowRound(FlowGraph graph) {
            flowRounds.accept(requireNonNull(entry).getJournalOffset(), graph);
          }
        };
    engine = start.map(image -> image.engine(listener)).orElseGet(() -> new Engine(pool, listener));
    version = start.map(image -> image.pool().getEngineVersion()).orElse("");
  }

  @Override
  public void accept(HistoryRecord record) {
    if (record.getEntry() != null) {
      finish();
      entry = record;
    } else if (record.getDecision() != null && mismatch == null) {
      stored.add(record.getDecision());
    }
  }

  /** Call this after the last record. */
  public void finish() {
    HistoryRecord record = entry;
    if (record != null && mismatch == null) {
      try {
        step(record, Wire.ENTRY.fromAvro(record.getEntry()));
      } catch (RuntimeException e) {
        // A history is input: one that was tampered with may describe what no pool could be.
        mismatch =
            new Mismatch(
                pool,
                record.getJournalOffset(),
                engine.seq(),
                "the engine cannot follow this entry: " + e,
                null,
                null);
      }
    }
    entry = null;
    stored.clear();
    derived.clear();
  }

  public Optional<Mismatch> mismatch() {
    return Optional.ofNullable(mismatch);
  }

  public List<Stretch> stretches() {
    return List.copyOf(stretches);
  }

  private void step(HistoryRecord record, Entry next) {
    long offset = record.getJournalOffset();
    if (next instanceof Entry.Start start) {
      version = start.engineVersion();
    }
    // Requests are answered even before the first start entry, by whichever version reads them.
    String writer =
        version.isEmpty() && !stored.isEmpty()
            ? stored.get(0).getEngineVersion()
            : handovers.heir(pool, offset).orElse(version);
    // This version also answers those that its predecessor never reached.
    boolean inherited =
        next instanceof Entry.Request
            && !stored.isEmpty()
            && stored.get(0).getEngineVersion().equals(Engine.VERSION);
    boolean own = writer.isEmpty() || writer.equals(Engine.VERSION) || inherited;
    if (own) {
      engine.step(offset, record.getTimeMs(), next);
      compare(offset);
    } else {
      engine.replay(
          offset,
          record.getTimeMs(),
          next,
          stored.stream().map(decision -> Wire.fromAvro(decision).decision()).toList());
    }
    String name = own ? Engine.VERSION : writer;
    boolean continues =
        !stretches.isEmpty() && stretches.get(stretches.size() - 1).engineVersion().equals(name);
    stretches.add(
        new Stretch(
            pool,
            name,
            continues ? stretches.remove(stretches.size() - 1).fromOffset() : offset,
            offset,
            own ? Audit.THIS_RELEASE : null));
  }

  private static boolean haveSameFacts(IndexedRecord stored, IndexedRecord derived) {
    return stored.getSchema().getFields().stream()
        .allMatch(
            field ->
                field.name().equals("reason")
                    || Objects.equals(stored.get(field.pos()), derived.get(field.pos())));
  }

  private void compare(long offset) {
    for (int i = 0; mismatch == null && i < Math.max(stored.size(), derived.size()); i++) {
      var theirs = i < stored.size() ? stored.get(i) : null;
      var ours = i < derived.size() ? derived.get(i) : null;
      if (theirs == null || ours == null || !haveSameFacts(theirs, ours)) {
        mismatch =
            new Mismatch(
                pool,
                offset,
                ours != null ? ours.getSeq() : requireNonNull(theirs).getSeq(),
                theirs == null
                    ? "the history lacks this decision"
                    : ours == null
                        ? "the engine makes no such decision"
                        : "the engine decides otherwise",
                theirs,
                ours);
      }
    }
  }
}
