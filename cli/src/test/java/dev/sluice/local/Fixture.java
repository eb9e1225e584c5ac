package dev.sluice.local;

import dev.sluice.client.Connection;
import dev.sluice.client.Topics;
import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.wire.TopicReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.StreamSupport;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * What one release left behind when it was stopped: a savepoint, the topics that its offsets and
 * schema fingerprints point into, and its exported history.
 */
record Fixture(Path directory) {
  static final Path RELEASES =
      Path.of(System.getProperty("sluice.home"), "cli/src/test/resources/releases");

  /** Its nodes never speak again, and are not to be missed. */
  static final Deployment DEPLOYMENT =
      new Deployment(
          Map.of(
              "heartbeat-timeout", "1h",
              "policy", "elastic-tiresias",
              "min-run-time", "0s",
              "resize-interval", "0s",
              "teams.vision.guarantee", "8",
              "teams.speech.guarantee", "8"));

  static final String POOL = "default";

  /** Waits for a node of this many GPUs. */
  static final String WAITING = "waiting";

  static final int WAITING_GPUS = 8;
  static final List<String> RUNNING = List.of("gang", "share", "elastic", "bag");

  private static final Schema RECORD =
      SchemaBuilder.record("KafkaRecord")
          .fields()
          .requiredString("topic")
          .requiredLong("timeMs")
          .optionalBytes("key")
          .optionalBytes("value")
          .endRecord();

  Path savepoint() {
    return directory.resolve("savepoint");
  }

  Path history() {
    return directory.resolve("history.avro");
  }

  /** Each topic must have one partition. */
  void saveTopics(Deployment deployment) throws IOException {
    try (var file = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>(RECORD))) {
      file.setCodec(CodecFactory.deflateCodec(9)).create(RECORD, topics().toFile());
      for (Topic topic : Topic.values()) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (var reader = TopicReader.fromStart(deployment, deployment.topic(topic))) {
          reader.readToEnd(records::add);
        }
        for (var record : records) {
          file.append(
              new GenericRecordBuilder(RECORD)
                  .set("topic", record.topic())
                  .set("timeMs", record.timestamp())
                  .set("key", record.key() == null ? null : ByteBuffer.wrap(record.key()))
                  .set("value", record.value() == null ? null : ByteBuffer.wrap(record.value()))
                  .build());
        }
      }
    }
  }

  /** Into an empty broker. The journal keeps its times, since the decisions depend on them. */
  void loadTopics(Deployment deployment) throws IOException {
    String journal = deployment.topic(Topic.JOURNAL);
    try (var admin = Admin.create(deployment.kafka());
        var producer =
            new KafkaProducer<>(
                deployment.kafka(), new ByteArraySerializer(), new ByteArraySerializer());
        var file =
            new DataFileReader<GenericRecord>(topics().toFile(), new GenericDatumReader<>())) {
      Map<String, String> anyTime =
          Map.of(
              TopicConfig.RETENTION_MS_CONFIG,
              "-1",
              TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG,
              Long.toString(Long.MAX_VALUE));
      Connection.get(
          admin.createTopics(List.of(new NewTopic(journal, 1, (short) 1).configs(anyTime))).all());
      new Topics(deployment).create(1, Optional.empty());
      StreamSupport.stream(file.spliterator(), false)
          .map(
              record ->
                  producer.send(
                      new ProducerRecord<>(
                          record.get("topic").toString(),
                          0,
                          (Long) record.get("timeMs"),
                          bytes(record.get("key")),
                          bytes(record.get("value")))))
          .toList()
          .forEach(Connection::get);
      var brokersTime =
          new AlterConfigOp(
              new ConfigEntry(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime"),
              AlterConfigOp.OpType.SET);
      Connection.get(
          admin
              .incrementalAlterConfigs(
                  Map.of(
                      new ConfigResource(ConfigResource.Type.TOPIC, journal), List.of(brokersTime)))
              .all());
    }
  }

  @Override
  public String toString() {
    return directory.getFileName().toString();
  }

  private Path topics() {
    return directory.resolve("topics.avro");
  }

  private static byte @Nullable [] bytes(@Nullable Object field) {
    return field == null ? null : Utils.toArray((ByteBuffer) field);
  }
}
