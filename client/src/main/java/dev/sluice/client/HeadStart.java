package dev.sluice.client;

import dev.sluice.schema.Status;
import dev.sluice.wire.TopicReader;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;

/**
 * Readies, on another core, the classes that a short command will need once it has read its
 * options.
 */
public final class HeadStart {
  private final CompletableFuture<Void> avro;

  public HeadStart(boolean wanted) {
    if (!wanted) {
      avro = CompletableFuture.completedFuture(null);
    } else if (System.getenv().getOrDefault("SLUICE_SERVER", "").isEmpty()) {
      avro = CompletableFuture.runAsync(HeadStart::readyAvro, HeadStart::inBackground);
      // Every Kafka client registers itself there.
      inBackground(ManagementFactory::getPlatformMBeanServer);
      var unused = avro.thenRunAsync(TopicReader::ready, HeadStart::inBackground);
    } else {
      avro = CompletableFuture.runAsync(HeadStart::readyJson, HeadStart::inBackground);
    }
  }

  /** Avro's classes initialise each other, so two threads that did it at once could deadlock. */
  public void await() {
    avro.join();
  }

  private static void readyAvro() {
    var unused = Status.newBuilder().setPool("").setJournalOffset(0).setTimeMs(0).build();
  }

  private static void readyJson() {
    readyAvro();
    Json.MAPPER.readerFor(HttpGateway.Statuses.class);
  }

  private static void inBackground(Runnable task) {
    Thread thread = new Thread(task, "sluice-head-start");
    thread.setDaemon(true);
    thread.start();
  }
}
