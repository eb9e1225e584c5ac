package dev.sluice.server.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.client.Connection;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.schema.Decision;
import dev.sluice.schema.DecisionKind;
import dev.sluice.schema.Status;
import dev.sluice.wire.Codec;
import dev.sluice.wire.TopicReader;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the {@code status} and {@code decisions} topics on a thread of its own. No reader ever
 * makes it wait.
 */
public final class View implements AutoCloseable {
  /**
   * Hears a change on the view's thread, so it must not block. {@code subject} is the record, also
   * of one that is now forgotten.
   */
  @FunctionalInterface
  public interface Listener {
    void changed(String key, Status subject, boolean forgotten);
  }

  /**
   * How far an answer can be trusted.
   *
   * @param asOfMs when the scheduler last reported, in the pool that has been silent longest
   * @param old whether it should have reported since, or Kafka cannot be read
   */
  public record Freshness(long asOfMs, long ageMs, boolean old, String problem) {}

  private static final Logger LOG = LoggerFactory.getLogger(View.class);
  private static final long CHECK_EVERY_MS = 1000;
  private static final long KAFKA_PATIENCE_MS = 5000;

  private final Map<String, PoolMirror> pools = new ConcurrentSkipListMap<>();
  private final Set<Listener> listeners = ConcurrentHashMap.newKeySet();
  private final Settling settling = new Settling(System::currentTimeMillis);
  private final TopicReader statuses;
  private final TopicReader decisions;
  private final Codec<Status> statusCodec;
  private final Codec<Decision> decisionCodec;
  private final Follower follower;
  private volatile long checkedMs;

  /** Returns once it holds all that the topics do now. */
  public View(Connection connection) {
    Deployment deployment = connection.deployment();
    statusCodec = connection.codec(Status.class);
    decisionCodec = connection.codec(Decision.class);
    statuses = connection.fromStart(Topic.STATUS);
    decisions = TopicReader.fromLast(deployment, deployment.topic(Topic.DECISIONS), 5000);
    step();
    follower = new Follower("sluice-view", this::step, List.of(statuses, decisions));
  }

  /** Those that have reported, by name. */
  public Collection<PoolMirror> pools() {
    return pools.values().stream()
        .filter(pool -> pool.state().asOfMs() > 0 || !pool.jobs().isEmpty())
        .toList();
  }

  public PoolMirror pool(String name) {
    return pools.computeIfAbsent(name, PoolMirror::new);
  }

  /** Empty while Kafka answers. */
  public String problem() {
    return System.currentTimeMillis() - checkedMs > KAFKA_PATIENCE_MS
        ? "Kafka does not answer. This is the state as it was last read."
        : "";
  }

  public Freshness freshness() {
    long nowMs = System.currentTimeMillis();
    Collection<PoolMirror> all = pools();
    long asOfMs = all.stream().mapToLong(pool -> pool.state().asOfMs()).min().orElse(0);
    String problem =
        problem().isEmpty() && all.isEmpty() ? "No scheduler has reported yet." : problem();
    return new Freshness(
        asOfMs,
        Math.max(0, nowMs - asOfMs),
        !problem.isEmpty() || all.stream().anyMatch(pool -> pool.state().isOld(nowMs)),
        problem);
  }

  /**
   * Notes that the scheduler has just accepted something, of which the status may be on its way.
   */
  public void expectNews() {
    settling.expectNews();
  }

  /** What the search finds, which it repeats for a moment if the answer may be on its way. */
  public <T> List<T> settled(Supplier<List<T>> search) {
    return settling.settled(search);
  }

  public void listen(Listener listener) {
    listeners.add(listener);
  }

  public void unlisten(Listener listener) {
    listeners.remove(listener);
  }

  @Override
  public void close() {
    follower.close();
  }

  private void step() {
    boolean checks = System.currentTimeMillis() - checkedMs >= CHECK_EVERY_MS;
    // A poll is as quiet without a broker as without news. Reading to the end tells them apart.
    if (checks) {
      statuses.readToEnd(this::takeStatus);
      decisions.readToEnd(this::takeDecision);
      checkedMs = System.currentTimeMillis();
    } else {
      statuses.poll(Duration.ofMillis(50)).forEach(this::takeStatus);
      decisions.poll(Duration.ZERO).forEach(this::takeDecision);
    }
    pools.values().forEach(PoolMirror::refresh);
    if (checks) {
      pools.values().forEach(pool -> pool.sample(checkedMs));
    }
  }

  private void takeStatus(ConsumerRecord<byte[], byte[]> record) {
    String key = new String(record.key(), UTF_8);
    Status status = record.value() == null ? null : decode(statusCodec, record);
    String pool = StringUtils.substringBefore(key, "/");
    Status subject = status == null && record.value() != null ? null : pool(pool).take(key, status);
    if (status != null) {
      settling.reported(pool, status.getJournalOffset());
    }
    if (subject != null) {
      listeners.forEach(listener -> listener.changed(key, subject, status == null));
    }
  }

  private void takeDecision(ConsumerRecord<byte[], byte[]> record) {
    Decision decision = decode(decisionCodec, record);
    if (decision != null) {
      pool(decision.getPool()).take(decision);
      if (decision.getKind() == DecisionKind.ACCEPT) {
        settling.accepted(decision.getPool(), decision.getJournalOffset());
      }
    }
  }

  static <T extends SpecificRecordBase> @Nullable T decode(
      Codec<T> codec, ConsumerRecord<byte[], byte[]> record) {
    try {
      return codec.decode(record.value());
    } catch (BadInputException e) {
      LOG.warn("Skipping offset {} of {}: {}", record.offset(), record.topic(), e.getMessage());
      return null;
    }
  }
}
