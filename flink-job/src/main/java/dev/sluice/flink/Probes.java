package dev.sluice.flink;

import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes an empty record to each heartbeat partition twice a second, so that the topic's time moves
 * when no node speaks. It has its own thread and producer: a partition that cannot be written must
 * hold up that time, and nothing else.
 */
final class Probes implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Probes.class);
  private static final long PERIOD_MS = 500;

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "sluice-probes"));
  private final KafkaProducer<byte[], byte[]> producer;
  private final String topic;

  @SuppressWarnings("FutureReturnValueIgnored") // It runs until it is shut down.
  Probes(Deployment deployment) {
    producer = KafkaSinks.producer(deployment);
    topic = deployment.topic(Topic.HEARTBEATS);
    thread.scheduleWithFixedDelay(this::send, 0, PERIOD_MS, TimeUnit.MILLISECONDS);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of failure.
  private void send() {
    try {
      for (PartitionInfo partition : producer.partitionsFor(topic)) {
        producer.send(
            new ProducerRecord<>(topic, partition.partition(), null, null),
            (written, e) -> warn(e));
      }
    } catch (KafkaException e) {
      warn(e);
    }
  }

  private void warn(@Nullable Exception e) {
    if (e != null && !thread.isShutdown()) {
      LOG.warn("Cannot probe {}, so silent nodes may go unnoticed: {}", topic, e.toString());
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
    producer.close(Duration.ofSeconds(1));
  }
}
