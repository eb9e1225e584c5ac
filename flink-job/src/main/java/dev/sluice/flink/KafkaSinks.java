package dev.sluice.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.config.Deployment;
import dev.sluice.schema.EarlierSchemas;
import dev.sluice.schema.Schemas;
import dev.sluice.wire.SchemaTopic;
import java.util.List;
import java.util.Properties;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificData;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The job's sinks: at least once and in order, without transactions. */
final class KafkaSinks {
  /** A request to Kafka costs far more than a record, so a sink waits a little for more. */
  private static final int LINGER_MS = 1;

  private KafkaSinks() {}

  /** The schemas of {@code types} are in the schemas topic before the first record is written. */
  static KafkaSink<Envelope> sink(Deployment deployment, Class<?>... types) {
    return KafkaSink.<Envelope>builder()
        .setKafkaProducerConfig(properties(deployment, LINGER_MS))
        .setDeliveryGuarantee(DeliveryGuarantee.AT_LEAST_ONCE)
        .setRecordSerializer(new Unwrap(deployment, List.of(types)))
        .build();
  }

  static KafkaProducer<byte[], byte[]> producer(Deployment deployment) {
    return new KafkaProducer<>(
        properties(deployment, 0), new ByteArraySerializer(), new ByteArraySerializer());
  }

  private static Properties properties(Deployment deployment, int lingerMs) {
    Properties properties = new Properties();
    properties.setProperty(ProducerConfig.LINGER_MS_CONFIG, Integer.toString(lingerMs));
    properties.setProperty(ProducerConfig.BATCH_SIZE_CONFIG, Integer.toString(64 << 10));
    properties.putAll(deployment.kafka());
    // Safety rests on these, so no setting overrides them.
    properties.setProperty(ProducerConfig.ACKS_CONFIG, "all");
    properties.setProperty(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, "true");
    return properties;
  }

  private record Unwrap(Deployment deployment, List<Class<?>> types)
      implements KafkaRecordSerializationSchema<Envelope> {
    @Override
    public void open(SerializationSchema.InitializationContext context, KafkaSinkContext sink)
        throws Exception {
      Schemas.trust();
      try (var producer = producer(deployment)) {
        for (Class<?> type : types) {
          Schema schema = SpecificData.getForClass(type).getSchema(type);
          // Earlier releases' clients look for their own, and may have no right to add it.
          for (Schema earlier : EarlierSchemas.of(schema)) {
            producer.send(SchemaTopic.announcement(deployment, earlier)).get();
          }
          producer.send(SchemaTopic.announcement(deployment, schema)).get();
        }
      }
    }

    @Override
    public ProducerRecord<byte[], byte[]> serialize(
        Envelope record, KafkaSinkContext sink, Long timestamp) {
      Integer partition = record.partition == Envelope.ANY_PARTITION ? null : record.partition;
      return new ProducerRecord<>(
          record.topic, partition, record.key.getBytes(UTF_8), record.value);
    }
  }
}
