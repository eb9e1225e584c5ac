package dev.sluice.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.config.Deployment;
import dev.sluice.config.Limits;
import dev.sluice.config.Topic;
import dev.sluice.wire.Codec;
import dev.sluice.wire.SchemaTopic;
import dev.sluice.wire.TopicReader;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Writes and reads a deployment's topics. Safe to share between threads; its codecs are not. */
public final class Connection implements AutoCloseable {
  private final Deployment deployment;
  private final SchemaTopic schemas;
  private final Map<Class<?>, Codec<?>> encoders = new HashMap<>();
  private @Nullable KafkaProducer<byte[], byte[]> producer;

  public Connection(Deployment deployment) {
    this.deployment = deployment;
    this.schemas = new SchemaTopic(deployment);
  }

  /**
   * For a process whose Kafka metrics nobody reads, unless its settings ask for them. They would
   * take megabytes on every node, and time at every command.
   */
  public static Deployment withoutMetrics(Deployment deployment) {
    Map<String, String> off = new HashMap<>();
    Map.of("enable.metrics.push", "false", "metric.reporters", "")
        .forEach(
            (key, value) -> off.put("kafka." + key, deployment.kafka().getProperty(key, value)));
    return deployment.with(off);
  }

  public Deployment deployment() {
    return deployment;
  }

  /** A codec that also reads what older and newer versions wrote. */
  public <T extends SpecificRecordBase> Codec<T> codec(Class<T> type) {
    return new Codec<>(type, schemas);
  }

  public TopicReader fromStart(Topic topic) {
    return TopicReader.fromStart(deployment, deployment.topic(topic));
  }

  public TopicReader fromNow(Topic... topics) {
    return TopicReader.fromNow(
        deployment, Arrays.stream(topics).map(deployment::topic).toArray(String[]::new));
  }

  public Future<RecordMetadata> send(Topic topic, String key, SpecificRecordBase value) {
    return send(deployment.topic(topic), key, value);
  }

  public Future<RecordMetadata> send(String topic, String key, SpecificRecordBase value) {
    return send(topic, null, key, value);
  }

  /** Without a partition, to the key's. */
  public Future<RecordMetadata> send(
      String topic, @Nullable Integer partition, String key, SpecificRecordBase value) {
    byte[] bytes = encode(value);
    Limits.range("the record's size in bytes", bytes.length, 0, Limits.RECORD_BYTES);
    return producer().send(new ProducerRecord<>(topic, partition, key.getBytes(UTF_8), bytes));
  }

  /** Waits for Kafka's answer, and throws its own exception if there is one. */
  public static <T> T get(Future<T> answer) {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause
          ? cause
          : new KafkaException(e.getCause());
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  @Override
  public synchronized void close() {
    if (producer != null) {
      producer.close(Duration.ofSeconds(5));
    }
    schemas.close();
  }

  @SuppressWarnings("unchecked") // Each codec is filed under its own class.
  private synchronized <T extends SpecificRecordBase> byte[] encode(T value) {
    Codec<T> codec = (Codec<T>) encoders.get(value.getClass());
    if (codec == null) {
      codec = codec((Class<T>) value.getClass());
      // A reader that is another version finds our schema there.
      if (!SchemaTopic.holds(deployment, codec.schema())) {
        announce(codec.schema());
      }
      encoders.put(value.getClass(), codec);
    }
    return codec.encode(value);
  }

  private void announce(Schema schema) {
    try {
      get(producer().send(SchemaTopic.announcement(deployment, schema)));
    } catch (TopicAuthorizationException e) {
      throw new TopicAuthorizationException(
          "this release's "
              + schema.getName()
              + " is not in "
              + deployment.topic(Topic.SCHEMAS)
              + ", and you may not add it. Start a scheduler of this release first.",
          e.unauthorizedTopics());
    }
  }

  private synchronized KafkaProducer<byte[], byte[]> producer() {
    if (producer == null) {
      Properties properties = new Properties();
      properties.put(ProducerConfig.LINGER_MS_CONFIG, "1");
      properties.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, "15000");
      properties.putAll(deployment.kafka());
      producer =
          new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
    }
    return producer;
  }
}
