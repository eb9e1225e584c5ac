package dev.sluice.history;

import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.config.StorageFormat;
import dev.sluice.engine.Engine;
import dev.sluice.schema.Snapshot;
import dev.sluice.schema.state.StoredJob;
import dev.sluice.schema.state.StoredNode;
import dev.sluice.schema.state.StoredPool;
import dev.sluice.wire.Wire;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;

/**
 * A snapshot with its state. Nodes and jobs are sorted by name. They stay compressed, and are
 * decoded at each reading, since as records they take about as much room as a running engine.
 */
public final class PoolImage {
  private static final Schema ANY_RECORD =
      Schema.createUnion(
          StoredPool.getClassSchema(), StoredNode.getClassSchema(), StoredJob.getClassSchema());

  private final Snapshot snapshot;
  private final StoredPool pool;
  private final byte[] state;

  private PoolImage(Snapshot snapshot, StoredPool pool, byte[] state) {
    this.snapshot = snapshot;
    this.pool = pool;
    this.state = state;
  }

  /** {@code link} is of the chain over all that the engine has applied. */
  static PoolImage of(Engine engine, String link) {
    StoredPool pool = Wire.STORED_POOL.toAvro(engine.stored());
    List<String> nodes = engine.nodes();
    List<String> jobs = engine.jobs();
    long openSinceMs = Long.MAX_VALUE;
    var digest = new Digest();
    var state = new ByteArrayOutputStream();
    try (var writer =
        new DataFileWriter<IndexedRecord>(new SpecificDatumWriter<>(ANY_RECORD, model()))) {
      writer.setCodec(CodecFactory.zstandardCodec(3, true)).setSyncInterval(1 << 20);
      writer.create(ANY_RECORD, state).append(digest.add(pool));
      for (String name : nodes) {
        writer.append(digest.add(Wire.STORED_NODE.toAvro(engine.storedNode(name).orElseThrow())));
      }
      for (String id : jobs) {
        StoredJob job = Wire.STORED_JOB.toAvro(engine.storedJob(id).orElseThrow());
        writer.append(digest.add(job));
        if (isOpen(job) && !job.getSpec().getService()) {
          openSinceMs = Math.min(openSinceMs, job.getSubmittedMs());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Snapshot snapshot =
        Snapshot.newBuilder()
            .setPool(pool.getName())
            .setJournalOffset(pool.getOffset())
            .setSeq(pool.getSeq())
            .setTimeMs(pool.getTimeMs())
            .setOpenSinceMs(openSinceMs)
            .setLink(link)
            .setDigest(digest.finish())
            .setRecords(nodes.size() + jobs.size())
            .setEngineVersion(Engine.VERSION)
            .setFormat(StorageFormat.CURRENT)
            .build();
    return new PoolImage(snapshot, pool, state.toByteArray());
  }

  /** Throws {@link BadInputException} unless the bytes are the state that the snapshot names. */
  static PoolImage decode(Snapshot snapshot, byte[] state) {
    Optional<String> later = StorageFormat.problem(name(snapshot), snapshot.getFormat());
    Limits.check(later.isEmpty(), later.orElse(""));

    StoredPool pool;
    var digest = new Digest();
    try {
      Iterator<IndexedRecord> records = records(state).iterator();
      pool = (StoredPool) digest.add(records.next());
      records.forEachRemaining(digest::add);
    } catch (RuntimeException e) {
      throw new BadInputException(name(snapshot) + " is cut short or damaged", e);
    }
    Limits.check(
        digest.finish().equals(snapshot.getDigest())
            && pool.getName().equals(snapshot.getPool())
            && pool.getOffset() == snapshot.getJournalOffset()
            && pool.getSeq() == snapshot.getSeq(),
        name(snapshot) + " does not match its digest");
    return new PoolImage(snapshot, pool, state);
  }

  public static String name(Snapshot snapshot) {
    return "the snapshot of pool "
        + snapshot.getPool()
        + " at journal offset "
        + snapshot.getJournalOffset();
  }

  /** Whether the job is unfinished, or still holds room. */
  public static boolean isOpen(StoredJob job) {
    return job.getOutcome() == null || !job.getWorkers().isEmpty();
  }

  public Snapshot snapshot() {
    return snapshot;
  }

  public StoredPool pool() {
    return pool;
  }

  public Stream<StoredNode> nodes() {
    return records(state)
        .skip(1)
        .takeWhile(StoredNode.class::isInstance)
        .map(StoredNode.class::cast);
  }

  public Stream<StoredJob> jobs() {
    return records(state).filter(StoredJob.class::isInstance).map(StoredJob.class::cast);
  }

  public Optional<StoredJob> job(String id) {
    return jobs().filter(job -> job.getId().equals(id)).findAny();
  }

  public Engine engine(Engine.Listener listener) {
    return new Engine(
        Engine.VERSION,
        Wire.STORED_POOL.fromAvro(pool),
        nodes().map(Wire.STORED_NODE::fromAvro).toList(),
        jobs().map(Wire.STORED_JOB::fromAvro).toList(),
        listener);
  }

  /** An Avro container file, which the caller must not change. */
  byte[] state() {
    return state;
  }

  private static Stream<IndexedRecord> records(byte[] state) {
    var reader = new SpecificDatumReader<IndexedRecord>(ANY_RECORD, ANY_RECORD, model());
    try {
      var file = new DataFileStream<>(new ByteArrayInputStream(state), reader);
      return StreamSupport.stream(file.spliterator(), false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** With the job's class loader, which on a cluster is not Avro's default. */
  private static SpecificData model() {
    return SpecificData.getForClass(StoredPool.class);
  }

  private static final class Digest {
    private final Canonical canonical = new Canonical();
    private final MessageDigest sha256 = Canonical.sha256();

    IndexedRecord add(IndexedRecord record) {
      canonical.update(sha256, record);
      return record;
    }

    String finish() {
      return HexFormat.of().formatHex(sha256.digest());
    }
  }
}
