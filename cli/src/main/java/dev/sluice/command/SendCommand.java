package dev.sluice.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.client.Connection;
import dev.sluice.client.PlainJson;
import dev.sluice.client.TopicFormat;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Deployment;
import dev.sluice.config.Limits;
import dev.sluice.options.ConfigOptions;
import dev.sluice.options.Terminal;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code sluice send}. */
@Command(
    name = "send",
    description =
        "Writes JSON Lines to an input topic. Fields with defaults may be left out. It stops at the first bad line.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  echo '{\"kind\":\"SUBMIT\",\"job\":\"a\",\"spec\":{\"workers\":2}}' | sluice send jobs",
      "  sluice send heartbeats nodes.jsonl"
    })
final class SendCommand implements Callable<Integer> {
  private static final int IN_FLIGHT = 10_000;

  @Parameters(
      index = "0",
      paramLabel = "TOPIC",
      description = "jobs, jobs.TEAM, progress, control, heartbeats or gpu-usage.")
  String topic;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description = "In UTF-8. Default: standard input.")
  @Nullable Path file;

  @Mixin ConfigOptions config;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    Deployment deployment = config.deployment();
    TopicFormat format = TopicFormat.of(deployment, topic);
    Limits.check(format.isInput(), "only the scheduler writes to " + format.name());
    InputStream in =
        file == null || file.toString().equals("-") ? System.in : Files.newInputStream(file);
    try (var connection = new Connection(deployment);
        var lines =
            new BoundedLines(
                new InputStreamReader(
                    BOMInputStream.builder().setInputStream(in).get(), UTF_8.newDecoder()))) {
      long sent = send(lines, format, connection);
      output.printLine(
          Map.of("sent", sent), "Sent " + records(sent) + " to " + format.name() + ".");
    }
    return Terminal.OK;
  }

  private static long send(BoundedLines lines, TopicFormat format, Connection connection)
      throws IOException {
    Deque<Future<RecordMetadata>> inFlight = new ArrayDeque<>();
    long sent = 0;
    long number = 1;
    try {
      for (String line = lines.next(); line != null; number++, line = lines.next()) {
        if (!line.isBlank()) {
          SpecificRecordBase record = PlainJson.read(line, format.type());
          inFlight.add(connection.send(format.name(), TopicFormat.key(record), record));
          sent++;
        }
        while (!inFlight.isEmpty()
            && (inFlight.size() > IN_FLIGHT || inFlight.getLast().isDone())) {
          Connection.get(inFlight.remove());
        }
      }
      return sent;
    } catch (BadInputException e) {
      throw new BadInputException(
          "line " + number + ": " + e.getMessage() + " (sent " + records(sent) + " before it)", e);
    } catch (CharacterCodingException e) {
      throw new BadInputException(
          "line " + number + " or a later one is not UTF-8 (sent " + records(sent) + " before it)",
          e);
    } finally {
      inFlight.forEach(Connection::get);
    }
  }

  private static String records(long count) {
    return count + (count == 1 ? " record" : " records");
  }
}
