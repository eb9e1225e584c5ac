package dev.sluice.agent.output;

import dev.sluice.agent.host.Bell;
import dev.sluice.client.Connection;
import dev.sluice.config.Topic;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.LogChunk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.apache.avro.specific.SpecificRecordBase;

/** Sends what workers print to Kafka, a block from each in turn. */
public final class Shipper {
  private static final long IDLE_MS = 50;

  private final Outbox.Sender sender;
  private final Bell hurried = new Bell();
  private final Supplier<List<Outbox>> outboxes;

  public Shipper(Outbox.Sender sender, Supplier<List<Outbox>> outboxes) {
    this.sender = sender;
    this.outboxes = outboxes;
  }

  public void hurry() {
    hurried.ring();
  }

  public void once(Connection connection) throws IOException, InterruptedException {
    Map<Outbox, Outbox.Parcel> parcels = new LinkedHashMap<>();
    List<Future<?>> answers = new ArrayList<>();
    for (Outbox outbox : outboxes.get()) {
      Optional<Outbox.Parcel> parcel = outbox.next(sender);
      if (parcel.isPresent()) {
        parcels.put(outbox, parcel.get());
        parcel.get().records().forEach(record -> answers.add(send(connection, record)));
      }
    }
    answers.forEach(Connection::get);
    for (var parcel : parcels.entrySet()) {
      parcel.getKey().acknowledge(parcel.getValue());
    }
    if (parcels.values().stream().noneMatch(Outbox.Parcel::full)) {
      hurried.await(IDLE_MS);
    }
  }

  private static Future<?> send(Connection connection, SpecificRecordBase record) {
    return record instanceof LogChunk chunk
        ? connection.send(Topic.LOGS, chunk.getPool() + "/" + chunk.getJob(), chunk)
        : connection.send(Topic.PROGRESS, ((JobEvent) record).getJob(), record);
  }
}
