package dev.sluice.history;

import dev.sluice.client.Connection;
import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.schema.Decision;
import dev.sluice.schema.Segment;
import dev.sluice.schema.Snapshot;
import dev.sluice.wire.Codec;
import dev.sluice.wire.TopicReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Deletes from the topics what an archive holds. It cuts only at a snapshot, which it first stores
 * with the archive's location: a job without state starts there, and commands find the rest.
 */
public final class Trim {
  /** A pool whose journal now begins at this offset. */
  public record Pool(String name, long journalStart, long entriesDeleted) {}

  private final Deployment deployment;
  private final Archive archive;
  private final SnapshotTopic snapshots;
  private final LiveTopics topics;

  private Trim(Deployment deployment, Archive archive) {
    this.deployment = deployment;
    this.archive = archive;
    snapshots = new SnapshotTopic(deployment);
    topics = new LiveTopics(deployment, deployment.pools());
  }

  /** The archive must just have been brought up to date. All from {@code keepFromMs} on stays. */
  public static List<Pool> into(Archive archive, Deployment deployment, long keepFromMs)
      throws IOException {
    Trim trim = new Trim(deployment, archive);
    trim.snapshots.require();
    // The archive is about to be the only copy of some of it.
    archive.verify();
    List<Pool> trimmed = new ArrayList<>();
    for (String pool : deployment.pools()) {
      trimmed.add(trim.trim(pool, keepFromMs));
    }
    trim.trimSnapshots();
    return trimmed;
  }

  static void deleteBefore(Deployment deployment, TopicPartition partition, long offset) {
    try (Admin admin = Admin.create(deployment.kafka())) {
      Connection.get(
          admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(offset))).all());
    }
  }

  private Pool trim(String pool, long keepFromMs) throws IOException {
    long start = topics.journalStart(pool);
    Optional<PoolImage> cut = cut(pool, keepFromMs);
    if (cut.isEmpty()) {
      return new Pool(pool, start, 0);
    }
    Snapshot snapshot = snapshots.publish(cut.get(), archive.location());
    long next = snapshot.getJournalOffset() + 1;
    deleteBefore(deployment, topics.partition(Topic.JOURNAL, pool), next);
    TopicPartition decisions = topics.partition(Topic.DECISIONS, pool);
    deleteBefore(deployment, decisions, firstAfter(decisions, snapshot.getSeq()));
    return new Pool(pool, next, next - start);
  }

  /** The latest snapshot that is archived and old enough, if the journal has anything up to it. */
  private Optional<PoolImage> cut(String pool, long keepFromMs) throws IOException {
    long archived = archive.last(pool).map(last -> last.getEnd().getJournalOffset()).orElse(-1L);
    Predicate<Snapshot> suits =
        each ->
            each.getTimeMs() <= keepFromMs
                && each.getJournalOffset() >= topics.journalStart(pool)
                && each.getJournalOffset() <= archived;
    Optional<Segment> segment =
        archive.segments(pool).stream()
            .filter(each -> suits.test(each.getEnd()))
            .reduce((earlier, later) -> later);
    long segmentEnd = segment.map(each -> each.getEnd().getJournalOffset()).orElse(-1L);
    Optional<PoolImage> taken =
        topics.snapshots(pool).stream()
            .filter(suits.and(each -> each.getJournalOffset() > segmentEnd))
            .max(Comparator.comparingLong(Snapshot::getJournalOffset))
            .flatMap(topics::load);
    return taken.isPresent() || segment.isEmpty()
        ? taken
        : Optional.of(archive.image(segment.get()));
  }

  private long firstAfter(TopicPartition decisions, long seq) {
    long end = topics.end(decisions);
    try (var connection = new Connection(deployment);
        var reader = TopicReader.fromStart(deployment, decisions.topic(), decisions.partition())) {
      Codec<Decision> codec = connection.codec(Decision.class);
      for (var records = reader.until(Map.of(decisions, end)); records.hasNext(); ) {
        ConsumerRecord<byte[], byte[]> record = records.next();
        if (record.offset() >= end || codec.decode(record.value()).getSeq() > seq) {
          return Math.min(end, record.offset());
        }
      }
    }
    return end;
  }

  /** Keeps the states from which what is left of any journal can be read. */
  private void trimSnapshots() {
    LiveTopics now = new LiveTopics(deployment, deployment.pools());
    deployment.pools().stream()
        .flatMap(
            pool ->
                now.snapshots(pool).stream()
                    .filter(each -> each.getJournalOffset() + 1 >= now.journalStart(pool)))
        .flatMap(each -> each.getParts().stream())
        .min(Comparator.naturalOrder())
        .ifPresent(offset -> deleteBefore(deployment, snapshots.parts(), offset));
  }
}
