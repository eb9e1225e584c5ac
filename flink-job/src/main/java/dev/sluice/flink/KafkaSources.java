package dev.sluice.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.config.Deployment;
import dev.sluice.config.Limits;
import dev.sluice.config.Names;
import dev.sluice.config.Topic;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceOptions;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;
import org.apache.kafka.common.TopicPartition;

/** The job's sources. They pass on bytes, so that no record can make them fail. */
@SuppressWarnings("deprecation") // The connector's interface names OffsetResetStrategy.
final class KafkaSources {
  private KafkaSources() {}

  /** Of topics whose every record counts. */
  static Source<Envelope, ?, ?> whole(Deployment deployment, String name, List<String> topics) {
    OffsetResetStrategy reset =
        deployment.get(Deployment.ACCEPT_DATA_LOSS)
            ? OffsetResetStrategy.EARLIEST
            : OffsetResetStrategy.NONE;
    return new StopOnLoss<>(
        source(deployment, name, topics, new FromBeginning(reset), new Properties()));
  }

  /**
   * Of a topic whose records replace each other, so that a job with no state skips the old. The
   * broker gathers them for up to {@code gatherMs}.
   */
  static Source<Envelope, ?, ?> recent(Deployment deployment, Topic topic, int gatherMs) {
    Properties gather = new Properties();
    gather.setProperty(ConsumerConfig.FETCH_MIN_BYTES_CONFIG, Integer.toString(64 << 10));
    gather.setProperty(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, Integer.toString(gatherMs));
    return source(
        deployment,
        Names.of(topic),
        List.of(deployment.topic(topic)),
        new FromRecently(deployment.get(Deployment.HEARTBEAT_TIMEOUT_MS)),
        gather);
  }

  private static KafkaSource<Envelope> source(
      Deployment deployment,
      String name,
      List<String> topics,
      OffsetsInitializer start,
      Properties properties) {
    properties.setProperty(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");
    properties.setProperty(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    properties.setProperty(KafkaSourceOptions.COMMIT_OFFSETS_ON_CHECKPOINT.key(), "false");
    properties.setProperty(KafkaSourceOptions.PARTITION_DISCOVERY_INTERVAL_MS.key(), "60000");
    properties.putAll(deployment.kafka());
    return KafkaSource.<Envelope>builder()
        .setProperties(properties)
        .setClientIdPrefix("sluice-" + name)
        .setTopics(topics)
        .setStartingOffsets(start)
        .setDeserializer(new Wrap())
        .build();
  }

  /** Names real offsets, so that what retention takes from a partition never read is missed too. */
  private record FromBeginning(OffsetResetStrategy getAutoOffsetResetStrategy)
      implements OffsetsInitializer {
    @Override
    public Map<TopicPartition, Long> getPartitionOffsets(
        Collection<TopicPartition> partitions, PartitionOffsetsRetriever offsets) {
      return offsets.beginningOffsets(partitions);
    }
  }

  private record FromRecently(long spanMs) implements OffsetsInitializer {
    @Override
    public Map<TopicPartition, Long> getPartitionOffsets(
        Collection<TopicPartition> partitions, PartitionOffsetsRetriever offsets) {
      return OffsetsInitializer.timestamp(Math.max(0, System.currentTimeMillis() - spanMs))
          .getPartitionOffsets(partitions, offsets);
    }

    @Override
    public OffsetResetStrategy getAutoOffsetResetStrategy() {
      return OffsetResetStrategy.EARLIEST;
    }
  }

  private static final class Wrap implements KafkaRecordDeserializationSchema<Envelope> {
    private static final long serialVersionUID = 1L;

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Envelope> out) {
      String key = record.key() == null ? "" : Limits.clip(new String(record.key(), UTF_8));
      out.collect(
          Envelope.of(record.topic(), record.partition(), key, record.value())
              .at(record.offset(), record.timestamp()));
    }

    @Override
    public TypeInformation<Envelope> getProducedType() {
      return TypeInformation.of(Envelope.class);
    }
  }
}
