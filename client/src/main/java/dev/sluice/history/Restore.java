package dev.sluice.history;

import dev.sluice.client.Connection;
import dev.sluice.client.Topics;
import dev.sluice.config.Deployment;
import dev.sluice.config.Limits;
import dev.sluice.config.Settings;
import dev.sluice.config.Topic;
import dev.sluice.message.Entry;
import dev.sluice.message.Order;
import dev.sluice.message.Origin;
import dev.sluice.schema.Snapshot;
import dev.sluice.schema.WorkerPhase;
import dev.sluice.schema.state.StoredJob;
import dev.sluice.wire.TopicReader;
import dev.sluice.wire.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Leaves a new Kafka as if it had had the backup's history, and all of that had been trimmed into
 * the backup. The scheduler then starts from the snapshot, as any job without state does.
 */
public final class Restore {
  private static final int FILLERS_AT_ONCE = 2_000_000;

  /** A pool as it was at the backup's last decision, and its unfinished jobs then. */
  public record Pool(
      String name,
      long journalOffset,
      long seq,
      long timeMs,
      String seal,
      int nodes,
      List<String> running,
      List<String> waiting) {}

  private final Archive backup;
  private final List<PoolImage> images = new ArrayList<>();

  /**
   * Reads every file, and throws {@link BadInputException} with the name of one that is damaged.
   */
  public Restore(Archive backup) throws IOException {
    this.backup = backup;
    backup.verify();
    for (String pool : backup.pools()) {

      images.add(backup.image(backup.last(pool).orElseThrow()));
    }
  }

  public String location() {
    return backup.location();
  }

  public List<Pool> pools() {
    return images.stream().map(Restore::describe).toList();
  }

  /** Creates the topics that are missing. If it is cut off, it can be run again. */
  public void into(Deployment deployment, boolean paused) throws IOException {
    for (String pool : backup.pools()) {
      Limits.check(
          deployment.pools().contains(pool),
          "the backup has the pool " + pool + ", which the setting `pools` lacks");
    }
    for (Topics.Found topic :
        new Topics(deployment).create(Topics.DEFAULT_PARTITIONS, Optional.empty())) {
      Limits.check(
          topic.problems().isEmpty(), topic.name() + ": " + String.join("; ", topic.problems()));
    }
    SnapshotTopic snapshots = new SnapshotTopic(deployment);
    snapshots.require();
    LiveTopics topics = new LiveTopics(deployment, deployment.pools());
    images.forEach(image -> requireUnused(deployment, topics, image.snapshot()));
    for (PoolImage image : images) {
      Snapshot snapshot = snapshots.publish(image, backup.location());
      TopicPartition journal = topics.partition(Topic.JOURNAL, snapshot.getPool());
      advance(deployment, journal, topics.end(journal), snapshot.getJournalOffset() + 1);
    }
    if (paused) {
      images.forEach(image -> pause(deployment, image.snapshot().getPool()));
    }
  }

  private static void requireUnused(Deployment deployment, LiveTopics topics, Snapshot snapshot) {
    String pool = snapshot.getPool();
    TopicPartition journal = topics.partition(Topic.JOURNAL, pool);
    boolean unused =
        topics.end(topics.partition(Topic.DECISIONS, pool)) == 0
            && topics.end(journal) <= snapshot.getJournalOffset() + 1;
    try (var reader = TopicReader.fromStart(deployment, journal.topic(), journal.partition())) {
      for (var records = reader.until(Map.of(journal, topics.end(journal)));
          unused && records.hasNext(); ) {
        unused = records.next().value() == null;
      }
    }
    Limits.check(
        unused,
        "Kafka already has a history of pool %s, and nothing was changed. If a scheduler was started too soon, stop it and delete the topics %s, %s, %s and %s"
            .formatted(
                pool,
                journal.topic(),
                deployment.topic(Topic.DECISIONS),
                deployment.topic(Topic.ASSIGNMENTS),
                deployment.topic(Topic.STATUS)));
  }

  /**
   * Decisions, statuses and seals name journal offsets, so those must go on where they ended. Kafka
   * cannot begin a partition at an offset, so empty records are written up to it, and deleted.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The last one's offset shows that all arrived.
  private static void advance(Deployment deployment, TopicPartition journal, long from, long to) {
    Properties properties = new Properties();
    properties.put(ProducerConfig.BATCH_SIZE_CONFIG, Integer.toString(256 << 10));
    properties.put(ProducerConfig.LINGER_MS_CONFIG, "50");
    properties.putAll(deployment.kafka());
    var filler =
        new ProducerRecord<byte[], byte[]>(journal.topic(), journal.partition(), null, null);
    try (var producer =
            new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
        var bar = Progress.bar("Advancing the journal", to - from)) {
      for (long end = from; end < to; ) {
        long count = Math.min(FILLERS_AT_ONCE, to - end);
        for (long i = 1; i < count; i++) {
          producer.send(filler);
        }
        end += count;
        Limits.check(
            Connection.get(producer.send(filler)).offset() == end - 1,
            "something else writes to "
                + journal
                + "; stop the scheduler, delete the topics, and restore again");
        Trim.deleteBefore(deployment, journal, end);
        bar.stepBy(count);
      }
    }
    Trim.deleteBefore(deployment, journal, to);
  }

  /** Straight into the journal, so that it comes before the first round. */
  private static void pause(Deployment deployment, String pool) {
    Entry order =
        new Entry.Control(
            new Origin("restore", "restore-" + UUID.randomUUID(), 0, 0),
            -1,
            new Order.Configure(
                "sluice restore",
                "restored from a backup",
                Map.of(Settings.PAUSED.key(), "on"),
                List.of()));
    try (var connection = new Connection(deployment)) {
      Connection.get(
          connection.send(
              deployment.topic(Topic.JOURNAL),
              deployment.partition(pool),
              pool,
              Wire.ENTRY.toAvro(order)));
    }
  }

  private static Pool describe(PoolImage image) {
    Map<Boolean, List<String>> byRunning =
        image
            .jobs()
            .filter(job -> job.getOutcome() == null)
            .collect(
                Collectors.partitioningBy(
                    Restore::runs, Collectors.mapping(StoredJob::getId, Collectors.toList())));
    Snapshot snapshot = image.snapshot();
    return new Pool(
        snapshot.getPool(),
        snapshot.getJournalOffset(),
        snapshot.getSeq(),
        snapshot.getTimeMs(),
        Seal.of(snapshot).toString(),
        Math.toIntExact(image.nodes().count()),
        byRunning.getOrDefault(true, List.of()),
        byRunning.getOrDefault(false, List.of()));
  }

  private static boolean runs(StoredJob job) {
    return job.getWorkers().stream()
        .anyMatch(
            worker ->
                worker.getPhase() == WorkerPhase.STARTING
                    || worker.getPhase() == WorkerPhase.RUNNING);
  }
}
