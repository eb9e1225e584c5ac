package dev.sluice.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.schema.WriterSchema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The writer schemas in the {@code schemas} topic, read when a record names one not yet seen. */
public final class SchemaTopic implements Codec.WriterSchemas, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SchemaTopic.class);

  private final Deployment deployment;
  private final Codec<WriterSchema> codec =
      new Codec<>(WriterSchema.class, Codec.WriterSchemas.NONE);
  private final Map<Long, Schema> known = new HashMap<>();
  private @Nullable TopicReader reader;

  public SchemaTopic(Deployment deployment) {
    this.deployment = deployment;
  }

  public static String key(long fingerprint) {
    return HexFormat.of().toHexDigits(fingerprint);
  }

  /** The record that tells readers of this schema. Writers send it before they first use one. */
  public static ProducerRecord<byte[], byte[]> announcement(Deployment deployment, Schema schema) {
    return new ProducerRecord<>(
        deployment.topic(Topic.SCHEMAS),
        key(SchemaNormalization.parsingFingerprint64(schema)).getBytes(UTF_8),
        new Codec<>(WriterSchema.class, Codec.WriterSchemas.NONE)
            .encode(new WriterSchema(schema.toString())));
  }

  /**
   * Whether a reader would find this schema. Parsing all that the topic holds is slow, so the very
   * record that would announce it is looked for first.
   */
  public static boolean holds(Deployment deployment, Schema schema) {
    byte[] announced = announcement(deployment, schema).value();
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try (var topic = new SchemaTopic(deployment)) {
      topic.readOn(records::add);
      if (records.stream().anyMatch(record -> Arrays.equals(record.value(), announced))) {
        return true;
      }
      records.forEach(topic::learn);
      return topic.known.containsKey(SchemaNormalization.parsingFingerprint64(schema));
    }
  }

  @Override
  public synchronized Optional<Schema> find(long fingerprint) {
    if (!known.containsKey(fingerprint)) {
      readOn(this::learn);
    }
    return Optional.ofNullable(known.get(fingerprint));
  }

  private void readOn(Consumer<ConsumerRecord<byte[], byte[]>> each) {
    if (reader == null) {
      reader = TopicReader.fromStart(deployment, deployment.topic(Topic.SCHEMAS));
    }
    reader.readToEnd(each);
  }

  private void learn(ConsumerRecord<byte[], byte[]> record) {
    try {
      Schema schema = new Schema.Parser().parse(codec.decode(record.value()).getJson());
      known.putIfAbsent(SchemaNormalization.parsingFingerprint64(schema), schema);
    } catch (RuntimeException | StackOverflowError e) {
      LOG.warn("Skipping offset {} of {}: {}", record.offset(), record.topic(), e.toString());
    }
  }

  @Override
  public synchronized void close() {
    if (reader != null) {
      reader.close();
    }
  }
}
