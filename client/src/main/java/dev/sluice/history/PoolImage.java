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
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;

/** A snapshot with its state. Nodes and jobs are sorted by name. */
public record PoolImage(
    Snapshot snapshot, StoredPool pool, List<StoredNode> nodes, List<StoredJob> jobs) {
  private static final Schema ANY_RECORD =
      Schema.createUnion(
          StoredPool.getClassSchema(), StoredNode.getClassSchema(), StoredJob.getClassSchema());

  /** {@code link} is of the chain over all that the engine has applied. */
  static PoolImage of(Engine engine, String link) {
    StoredPool pool = Wire.STORED_POOL.toAvro(engine.stored());
    List<StoredNode> nodes =
        engine.nodes().stream()
            .map(name -> Wire.STORED_NODE.toAvro(engine.storedNode(name).orElseThrow()))
            .toList();
    List<StoredJob> jobs =
        engine.jobs().stream()
            .map(id -> Wire.STORED_JOB.toAvro(engine.storedJob(id).orElseThrow()))
            .toList();
    Snapshot snapshot =
        Snapshot.newBuilder()
            .setPool(pool.getName())
            .setJournalOffset(pool.getOffset())
            .setSeq(pool.getSeq())
            .setTimeMs(pool.getTimeMs())
            .setOpenSinceMs(
                jobs.stream()
                    .filter(job -> isOpen(job) && !job.getSpec().getService())
                    .mapToLong(StoredJob::getSubmittedMs)
                    .min()
                    .orElse(Long.MAX_VALUE))
            .setLink(link)
            .setRecords(nodes.size() + jobs.size())
            .setEngineVersion(Engine.VERSION)
            .setFormat(StorageFormat.CURRENT)
            .build();
    PoolImage image = new PoolImage(snapshot, pool, nodes, jobs);
    snapshot.setDigest(image.digest());
    return image;
  }

  /** Throws {@link BadInputException} unless the bytes are the state that the snapshot names. */
  static PoolImage decode(Snapshot snapshot, byte[] state) {
    Optional<String> later = StorageFormat.problem(name(snapshot), snapshot.getFormat());
    Limits.check(later.isEmpty(), later.orElse(""));

    var reader = new SpecificDatumReader<IndexedRecord>(ANY_RECORD, ANY_RECORD, model());
    PoolImage image;
    try (var records = new DataFileStream<>(new ByteArrayInputStream(state), reader)) {
      image =
          new PoolImage(
              snapshot, (StoredPool) records.next(), new ArrayList<>(), new ArrayList<>());
      for (IndexedRecord record : records) {
        if (record instanceof StoredNode node) {
          image.nodes.add(node);
        } else {
          image.jobs.add((StoredJob) record);
        }
      }
    } catch (IOException | RuntimeException e) {
      throw new BadInputException(name(snapshot) + " is cut short or damaged", e);
    }
    Limits.check(
        image.digest().equals(snapshot.getDigest())
            && image.pool.getName().equals(snapshot.getPool())
            && image.pool.getOffset() == snapshot.getJournalOffset()
            && image.pool.getSeq() == snapshot.getSeq(),
        name(snapshot) + " does not match its digest");
    return image;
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

  public Optional<StoredJob> job(String id) {
    return jobs.stream().filter(job -> job.getId().equals(id)).findAny();
  }

  public Engine engine(Engine.Listener listener) {
    return new Engine(
        Engine.VERSION,
        Wire.STORED_POOL.fromAvro(pool),
        nodes.stream().map(Wire.STORED_NODE::fromAvro).toList(),
        jobs.stream().map(Wire.STORED_JOB::fromAvro).toList(),
        listener);
  }

  byte[] encode() throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var writer =
        new DataFileWriter<IndexedRecord>(new SpecificDatumWriter<>(ANY_RECORD, model()))) {
      writer.setCodec(CodecFactory.zstandardCodec(3, true)).setSyncInterval(1 << 20);
      writer.create(ANY_RECORD, bytes);
      for (IndexedRecord record : records()) {
        writer.append(record);
      }
    }
    return bytes.toByteArray();
  }

  private String digest() {
    Canonical canonical = new Canonical();
    MessageDigest digest = Canonical.sha256();
    records().forEach(record -> canonical.update(digest, record));
    return HexFormat.of().formatHex(digest.digest());
  }

  private List<IndexedRecord> records() {
    List<IndexedRecord> records = new ArrayList<>(List.of(pool));
    records.addAll(nodes);
    records.addAll(jobs);
    return records;
  }

  /** With the job's class loader, which on a cluster is not Avro's default. */
  private static SpecificData model() {
    return SpecificData.getForClass(StoredPool.class);
  }
}
