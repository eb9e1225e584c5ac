package dev.sluice.kube.pool;

import dev.sluice.client.Connection;
import dev.sluice.cluster.Heartbeat;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.kube.bridge.PoolWriter;
import dev.sluice.message.JobEvent;
import dev.sluice.wire.Wire;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes heartbeats and requests from a thread of its own, so that Kafka never holds up the bridge.
 * While Kafka is away only the latest word on each node and job waits.
 */
public final class PoolSender implements PoolWriter {
  /** Its value is made on the sender's thread. */
  private record Message(Topic topic, String key, Supplier<SpecificRecordBase> value) {}

  private static final Logger LOG = LoggerFactory.getLogger(PoolSender.class);

  private final Deployment deployment;
  private final String pool;
  private Map<Object, Message> waiting = new LinkedHashMap<>();

  public PoolSender(Deployment deployment, String pool) {
    this.deployment = deployment;
    this.pool = pool;
  }

  @Override
  public void send(JobEvent event) {
    add(
        List.of(event.job(), event.getClass()),
        new Message(Topic.JOBS, event.job(), () -> toAvro(event)));
  }

  @Override
  public void send(Heartbeat heartbeat) {
    add(
        heartbeat.node(),
        new Message(Topic.HEARTBEATS, heartbeat.node(), () -> Wire.HEARTBEAT.toAvro(heartbeat)));
  }

  private synchronized void add(Object key, Message message) {
    waiting.remove(key);
    waiting.put(key, message);
    notifyAll();
  }

  private synchronized Map<Object, Message> take() throws InterruptedException {
    while (waiting.isEmpty()) {
      wait();
    }
    Map<Object, Message> taken = waiting;
    waiting = new LinkedHashMap<>();
    return taken;
  }

  private synchronized void putBack(Map<Object, Message> unsent) {
    waiting.keySet().forEach(unsent::remove);
    unsent.putAll(waiting);
    waiting = unsent;
  }

  /** Until it is interrupted. After a failure it connects anew, as a restored broker needs. */
  public void run() throws InterruptedException {
    while (true) {
      Map<Object, Message> batch = take();
      try (Connection connection = new Connection(deployment)) {
        for (; ; batch = take()) {
          List<Future<RecordMetadata>> sent = new ArrayList<>();
          batch.values().forEach(message -> write(connection, message).ifPresent(sent::add));
          sent.forEach(Connection::get);
        }
      } catch (AuthenticationException | AuthorizationException | InterruptException e) {
        throw e;
      } catch (KafkaException e) {
        LOG.warn("Cannot write to Kafka, and will keep trying: {}", e.getMessage());
        putBack(batch);
        Thread.sleep(1000);
      }
    }
  }

  private SpecificRecordBase toAvro(JobEvent event) {
    var record = Wire.JOB_EVENT.toAvro(event);
    record.setPool(pool);
    return record;
  }

  private static Optional<Future<RecordMetadata>> write(Connection connection, Message message) {
    try {
      return Optional.of(connection.send(message.topic, message.key, message.value.get()));
    } catch (BadInputException e) {
      LOG.error("Cannot send {}: {}", message.key, e.getMessage());
      return Optional.empty();
    }
  }
}
