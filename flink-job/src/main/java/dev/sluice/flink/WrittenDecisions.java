package dev.sluice.flink;

import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.intake.Scheduler;
import dev.sluice.message.Issued;
import dev.sluice.schema.Decision;
import dev.sluice.wire.Codec;
import dev.sluice.wire.TopicReader;
import dev.sluice.wire.Wire;
import java.time.Duration;
import java.util.Iterator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads one pool's decisions from Kafka, for a scheduler that takes over from another version. */
final class WrittenDecisions implements Scheduler.Written, AutoCloseable {
  /** A version that still runs stops at our start entry. This gives it time to get there. */
  private static final Duration QUIET = Duration.ofSeconds(3);

  private final Deployment deployment;
  private final int partition;
  private final Codec<Decision> codec;
  private @Nullable TopicReader reader;

  WrittenDecisions(Deployment deployment, String pool, Codec.WriterSchemas schemas) {
    this.deployment = deployment;
    this.partition = deployment.partition(pool);
    this.codec = new Codec<>(Decision.class, schemas);
  }

  @Override
  public Iterator<Issued> after(long seq) {
    close();
    // Each seq takes at least one record, so none past this one lies before the offset of that
    // number.
    TopicReader opened =
        TopicReader.from(deployment, deployment.topic(Topic.DECISIONS), partition, seq);
    reader = opened;
    return new Iterator<>() {
      private Iterator<ConsumerRecord<byte[], byte[]>> records = opened.until(opened.endOffsets());

      @Override
      public boolean hasNext() {
        if (!records.hasNext()) {
          records = opened.poll(QUIET).iterator();
        }
        if (!records.hasNext()) {
          records = opened.until(opened.endOffsets());
        }
        return records.hasNext();
      }

      @Override
      public Issued next() {
        return Wire.fromAvro(codec.decode(records.next().value()));
      }
    };
  }

  @Override
  public void close() {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }
}
