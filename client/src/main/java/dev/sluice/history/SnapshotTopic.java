package dev.sluice.history;

import dev.sluice.client.Connection;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Deployment;
import dev.sluice.config.Limits;
import dev.sluice.config.Topic;
import dev.sluice.schema.Snapshot;
import dev.sluice.wire.Codec;
import dev.sluice.wire.TopicReader;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.utils.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@code snapshots} topic. Its index is small enough to read whole, and is never cut. A
 * snapshot enters it only once all its parts are stored.
 */
public final class SnapshotTopic {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotTopic.class);
  private static final int INDEX = 0;
  private static final int PARTS = 1;
  private static final int PART_BYTES = Limits.RECORD_BYTES - 1024;

  private final Deployment deployment;
  private final String topic;

  public SnapshotTopic(Deployment deployment) {
    this.deployment = deployment;
    topic = deployment.topic(Topic.SNAPSHOTS);
  }

  /** A deployment that release 0.1.0 set up has neither the topic nor the right to it. */
  private boolean isReadable() {
    try (var reader = TopicReader.fromStart(deployment, topic)) {
      return reader.endOffsets().size() > PARTS;
    } catch (BadInputException | TopicAuthorizationException e) {
      return false;
    }
  }

  public void require() {
    Limits.check(
        isReadable(),
        "there is no topic "
            + topic
            + ", or no right to it; `sluice topics` creates it, and `sluice topics --acls` prints the rights");
  }

  /** In the order written; none if the topic cannot be read. */
  public List<Snapshot> index() {
    List<Snapshot> index = new ArrayList<>();
    if (!isReadable()) {
      return index;
    }
    try (var connection = new Connection(deployment);
        var reader = TopicReader.fromStart(deployment, topic, INDEX)) {
      Codec<Snapshot> codec = connection.codec(Snapshot.class);
      reader.readToEnd(
          record -> {
            try {
              index.add(codec.decode(record.value()));
            } catch (BadInputException e) {
              LOG.warn("Skipping offset {} of {}: {}", record.offset(), topic, e.getMessage());
            }
          });
    }
    return index;
  }

  /** Empty if its state has been trimmed. */
  Optional<PoolImage> load(Snapshot snapshot) {
    List<Long> parts = snapshot.getParts();
    Limits.check(!parts.isEmpty(), PoolImage.name(snapshot) + " has no state");
    var state = new ByteArrayOutputStream();
    try (var connection = new Connection(deployment);
        var reader = TopicReader.from(deployment, topic, PARTS, parts.get(0))) {
      if (parts.get(0) < reader.beginningOffsets().getOrDefault(parts(), 0L)) {
        return Optional.empty();
      }
      Codec<Snapshot> codec = connection.codec(Snapshot.class);
      long end =
          Math.min(parts.get(parts.size() - 1) + 1, reader.endOffsets().getOrDefault(parts(), 0L));
      reader
          .until(Map.of(parts(), end))
          .forEachRemaining(
              record -> {
                if (parts.contains(record.offset())) {
                  state.writeBytes(Utils.toArray(codec.decode(record.value()).getPart()));
                }
              });
    }
    return Optional.of(PoolImage.decode(snapshot, state.toByteArray()));
  }

  /** {@code archive} is empty unless the topics are to be cut at this snapshot. */
  Snapshot publish(PoolImage image, String archive) {
    String pool = image.snapshot().getPool();
    byte[] state = image.state();
    try (var connection = new Connection(deployment)) {
      List<Long> parts = new ArrayList<>();
      for (int at = 0; at < state.length; at += PART_BYTES) {
        byte[] bytes = Arrays.copyOfRange(state, at, Math.min(at + PART_BYTES, state.length));
        Snapshot part = Snapshot.newBuilder().setPool(pool).setPart(ByteBuffer.wrap(bytes)).build();
        parts.add(Connection.get(connection.send(topic, PARTS, pool, part)).offset());
      }
      Snapshot snapshot =
          Snapshot.newBuilder(image.snapshot()).setParts(parts).setArchive(archive).build();
      Connection.get(connection.send(topic, INDEX, pool, snapshot));
      return snapshot;
    }
  }

  TopicPartition parts() {
    return new TopicPartition(topic, PARTS);
  }
}
