package dev.sluice.wire;

import dev.sluice.config.Deployment;
import dev.sluice.config.Limits;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Reads a topic without a consumer group, so it leaves no trace and needs no rights to one. A
 * partition that is added later is read from its start.
 */
public final class TopicReader implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Duration LOOK_FOR_PARTITIONS = Duration.ofSeconds(5);

  static {
    // These have cycles. Here one thread initialises them, and any other waits for it.
    var unused = List.of(ConsumerConfig.configNames(), ApiKeys.values(), Errors.values());
  }

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final List<String> topics;
  private final Predicate<TopicPartition> wanted;
  private List<TopicPartition> partitions;
  private long lookedNanos = System.nanoTime();

  private TopicReader(
      Deployment deployment, List<String> topics, Predicate<TopicPartition> wanted) {
    this.topics = topics;
    this.wanted = wanted;
    Properties properties = new Properties();
    properties.put(ConsumerConfig.METADATA_MAX_AGE_CONFIG, "" + LOOK_FOR_PARTITIONS.toMillis());
    properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
    properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");
    properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    properties.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, "15000");
    properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "100");
    properties.putAll(deployment.kafka());
    consumer =
        new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    try {
      partitions = topics.stream().flatMap(this::partitionsOf).filter(wanted).toList();
      consumer.assign(partitions);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Initialises the slowest of Kafka's classes, which the first reader would do otherwise. */
  public static void ready() {}

  public static TopicReader fromStart(Deployment deployment, String topic) {
    return new TopicReader(deployment, List.of(topic), partition -> true);
  }

  public static TopicReader fromStart(Deployment deployment, String topic, int partition) {
    return new TopicReader(deployment, List.of(topic), each -> each.partition() == partition);
  }

  public static TopicReader from(Deployment deployment, String topic, int partition, long offset) {
    TopicReader reader = fromStart(deployment, topic, partition);
    reader.partitions.forEach(each -> reader.consumer.seek(each, offset));
    return reader;
  }

  /** Reads what is written to these topics after this call returns. */
  public static TopicReader fromNow(Deployment deployment, String... topics) {
    TopicReader reader = new TopicReader(deployment, List.of(topics), partition -> true);
    reader.endOffsets().forEach(reader.consumer::seek);
    return reader;
  }

  /** Reads some topics from their start, and others from now, with one consumer. */
  public static TopicReader of(
      Deployment deployment, List<String> fromStart, List<String> fromNow) {
    TopicReader reader =
        new TopicReader(
            deployment,
            Stream.concat(fromStart.stream(), fromNow.stream()).toList(),
            partition -> true);
    reader.endOffsets().entrySet().stream()
        .filter(end -> fromNow.contains(end.getKey().topic()))
        .forEach(end -> reader.consumer.seek(end.getKey(), end.getValue()));
    return reader;
  }

  /** Reads so many of each partition's last records, and all that follows. */
  public static TopicReader fromLast(Deployment deployment, String topic, int records) {
    TopicReader reader = fromStart(deployment, topic);
    reader
        .endOffsets()
        .forEach((partition, end) -> reader.consumer.seek(partition, Math.max(0, end - records)));
    return reader;
  }

  /** Reads what was written at or after this time of the broker's, and all that follows. */
  public static TopicReader fromTime(Deployment deployment, String topic, long timeMs) {
    return startingAt(fromStart(deployment, topic), timeMs);
  }

  public static TopicReader fromTime(
      Deployment deployment, String topic, int partition, long timeMs) {
    return startingAt(fromStart(deployment, topic, partition), timeMs);
  }

  private static TopicReader startingAt(TopicReader reader, long timeMs) {
    reader.seekTime(timeMs);
    return reader;
  }

  /** Goes to this offset of each partition, or to its beginning if that is later. */
  public void seek(long offset) {
    beginningOffsets()
        .forEach((partition, first) -> consumer.seek(partition, Math.max(first, offset)));
  }

  /** Goes to what was written at or after this time of the broker's. */
  public void seekTime(long timeMs) {
    endOffsets().forEach(consumer::seek);
    Map<TopicPartition, Long> times = new HashMap<>();
    partitions.forEach(partition -> times.put(partition, timeMs));
    consumer
        .offsetsForTimes(times)
        .forEach(
            (partition, found) -> {
              if (found != null) {
                consumer.seek(partition, found.offset());
              }
            });
  }

  public Map<TopicPartition, Long> beginningOffsets() {
    return consumer.beginningOffsets(partitions);
  }

  /** Whatever arrives within a short wait. */
  public ConsumerRecords<byte[], byte[]> poll() {
    return poll(POLL);
  }

  public ConsumerRecords<byte[], byte[]> poll(Duration wait) {
    follow();
    return consumer.poll(wait);
  }

  public Map<TopicPartition, Long> endOffsets() {
    follow();
    return consumer.endOffsets(partitions);
  }

  /**
   * Whether the broker has gone back to before any of these records, as after a restore from an
   * older copy. Its end says too little, since it may have grown past them again; but then what it
   * has up to their offsets is younger than they are. Compaction and retention are no loss.
   */
  public boolean hasLost(Collection<ConsumerRecord<byte[], byte[]>> lastOfEachPartition) {
    Map<TopicPartition, ConsumerRecord<byte[], byte[]>> read = new HashMap<>();
    Map<TopicPartition, Long> times = new HashMap<>();
    for (ConsumerRecord<byte[], byte[]> record : lastOfEachPartition) {
      var partition = new TopicPartition(record.topic(), record.partition());
      if (!partitions.contains(partition)) {
        return true;
      }
      read.put(partition, record);
      times.put(partition, record.timestamp());
    }
    Map<TopicPartition, OffsetAndTimestamp> found = consumer.offsetsForTimes(times);
    for (var each : read.entrySet()) {
      OffsetAndTimestamp first = found.get(each.getKey());
      ConsumerRecord<byte[], byte[]> record = each.getValue();
      if (first == null
          ? endOffsets().getOrDefault(each.getKey(), 0L) <= record.offset()
          : first.offset() <= record.offset() && first.timestamp() > record.timestamp()) {
        return true;
      }
    }
    return false;
  }

  public boolean hasReached(Map<TopicPartition, Long> ends) {
    return partitions.stream().allMatch(p -> consumer.position(p) >= ends.getOrDefault(p, 0L));
  }

  /** Passes on every record that the topic holds now, and perhaps a few later ones. */
  public void readToEnd(Consumer<ConsumerRecord<byte[], byte[]>> each) {
    until(endOffsets()).forEachRemaining(each);
  }

  /** The records before these offsets, and perhaps a few later ones, fetched as they are needed. */
  public Iterator<ConsumerRecord<byte[], byte[]>> until(Map<TopicPartition, Long> ends) {
    return new Iterator<>() {
      private Iterator<ConsumerRecord<byte[], byte[]>> fetched = Collections.emptyIterator();

      @Override
      public boolean hasNext() {
        long giveUpNanos = System.nanoTime() + PATIENCE.toNanos();
        while (!fetched.hasNext() && !hasReached(ends)) {
          if (System.nanoTime() - giveUpNanos > 0) {
            throw new TimeoutException(
                "Kafka stopped answering while " + partitions + " were read");
          }
          fetched = poll().iterator();
        }
        return fetched.hasNext();
      }

      @Override
      public ConsumerRecord<byte[], byte[]> next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return fetched.next();
      }
    };
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }

  /** The consumer answers from metadata that it refreshes by itself. */
  private void follow() {
    if (System.nanoTime() - lookedNanos < LOOK_FOR_PARTITIONS.toNanos()) {
      return;
    }
    lookedNanos = System.nanoTime();
    List<TopicPartition> now;
    try {
      now =
          topics.stream()
              .flatMap(topic -> consumer.partitionsFor(topic, POLL).stream())
              .map(info -> new TopicPartition(info.topic(), info.partition()))
              .filter(wanted)
              .toList();
    } catch (TimeoutException e) {
      // It forgets its metadata while no broker answers, and a poll must outlast that.
      return;
    }
    if (now.size() > partitions.size()) {
      partitions = now;
      consumer.assign(now);
    }
  }

  private Stream<TopicPartition> partitionsOf(String topic) {
    List<PartitionInfo> found = consumer.partitionsFor(topic);
    Limits.check(!found.isEmpty(), "there is no topic " + topic + "; `sluice topics` creates it");
    return found.stream().map(info -> new TopicPartition(topic, info.partition()));
  }
}
