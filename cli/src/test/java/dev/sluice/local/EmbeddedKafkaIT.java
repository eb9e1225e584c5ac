package dev.sluice.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.config.BadInputException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class EmbeddedKafkaIT {
  @TempDir Path dir;

  @Test
  void keepsRecordsAcrossARestart() throws Exception {
    try (var kafka = EmbeddedKafka.start(dir, 0, Map.of());
        var admin = Admin.create(client(kafka));
        var producer =
            new KafkaProducer<>(client(kafka), new StringSerializer(), new StringSerializer())) {
      admin.createTopics(List.of(new NewTopic("notes", 1, (short) 1))).all().get();
      producer.send(new ProducerRecord<>("notes", "kept")).get();
      assertThatThrownBy(() -> EmbeddedKafka.start(dir, 0, Map.of()))
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("in use by another broker");
    }
    try (var kafka = EmbeddedKafka.start(dir, 0, Map.of());
        var consumer =
            new KafkaConsumer<>(
                client(kafka), new StringDeserializer(), new StringDeserializer())) {
      var partitions = List.of(new TopicPartition("notes", 0));
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      assertThat(consumer.poll(Duration.ofSeconds(60)))
          .extracting(ConsumerRecord::value)
          .containsExactly("kept");
    }
  }

  @Test
  @SuppressWarnings("AddressSelection") // A literal address has nothing to select from.
  void refusesAPortThatIsTaken() throws IOException {
    try (var socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(Loopback.HOST, 0));
      int port = socket.getLocalPort();
      assertThatThrownBy(() -> EmbeddedKafka.start(dir, port, Map.of()))
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("Cannot listen on 127.0.0.1:" + port);
    }
  }

  private static Map<String, Object> client(EmbeddedKafka kafka) {
    return Map.of("bootstrap.servers", kafka.bootstrap());
  }
}
