package dev.sluice.report;

import static dev.sluice.report.Browser.MARKUP;
import static dev.sluice.report.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.client.Connection;
import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.fleet.JobBuilder;
import dev.sluice.local.LocalStack;
import dev.sluice.schema.Device;
import dev.sluice.schema.Heartbeat;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JobEventKind;
import dev.sluice.schema.JobSpec;
import dev.sluice.server.Listening;
import dev.sluice.server.Server;
import dev.sluice.wire.Wire;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

@EnabledIfEnvironmentVariable(
    named = Browser.CHROMIUM,
    matches = ".+",
    disabledReason = Browser.WHY_SKIPPED)
class LivePageIT {
  @TempDir Path dir;

  @Test
  void followsARealSchedulerAndNamesStayText() throws IOException {
    try (LocalStack stack =
            LocalStack.start(
                dir, new Deployment(Map.of("policy", "fifo", "heartbeat-timeout", "10m")));
        Connection connection = new Connection(stack.deployment());
        Server page = Server.withoutLogins(Listening.onLoopback(0), List.of());
        Browser browser = new Browser(page.url())) {
      browser.slowTheNetwork();
      eventually(() -> assertThat(browser.find(".notice").getText()).contains("Waiting for Kafka"));
      stack.awaitReady(Duration.ofMinutes(3));
      page.show(stack.deployment());

      join(connection, 0, 1);
      submit(connection, MARKUP, 8);
      eventually(() -> assertThat(browser.texts(".device span")).hasSize(8));
      submit(connection, "late", 4);
      eventually(
          () ->
              assertThat(browser.texts("#waiting td")).startsWith("1", "late").contains("no-room"));
      assertThat(browser.texts("#node-warnings li")).containsExactly("node-0: " + MARKUP);
      assertThat(browser.texts("#others td")).startsWith(MARKUP);
      assertThat(browser.texts("#teams td")).endsWith("8", "–", "–", "1");
      assertThat(browser.texts("#decisions td")).contains("place", MARKUP);

      browser.pointAt(".device span").click().perform();
      assertThat(browser.find(".tip").getText()).contains(MARKUP);
      eventually(
          () -> assertThat(browser.texts("#decisions td:nth-child(4)")).containsOnly(MARKUP));
      browser.assertClean("live");

      browser.run("location.reload()");
      eventually(() -> assertThat(browser.find("input").getDomProperty("value")).isEqualTo(MARKUP));
      browser.run("location.hash = 'search=node-0'");
      eventually(() -> assertThat(browser.rows("#others")).hasSize(1));
      browser.run("location.hash = ''");
      join(connection, 1, 1000);
      eventually(() -> assertThat(browser.texts(".device").size()).isEqualTo(8000));
      eventually(() -> assertThat(browser.texts(".device span")).hasSize(12));
      browser.assertClean("live-1000-nodes");
    }
  }

  private static void join(Connection connection, int from, int to) {
    for (int i = from; i < to; i++) {
      String name = "node-" + i;
      List<Device> devices =
          IntStream.range(0, 8)
              .mapToObj(d -> new Device(name + ":" + d, "A100", 40_000, true))
              .toList();
      Heartbeat.Builder heartbeat =
          Heartbeat.newBuilder().setPool("default").setNode(name).setIncarnation(1).setCounter(1);
      heartbeat.setWarnings(i == 0 ? List.of(MARKUP) : List.of());
      var unused =
          connection.send(
              Topic.HEARTBEATS,
              name,
              heartbeat.setCpuMilli(1 << 20).setMemoryMib(1 << 22).setDevices(devices).build());
    }
  }

  private static void submit(Connection connection, String id, int gpus) {
    JobSpec spec = Wire.JOB_SPEC.toAvro(JobBuilder.workers(gpus).build());
    JobEvent event =
        JobEvent.newBuilder()
            .setKind(JobEventKind.SUBMIT)
            .setPool("default")
            .setJob(id)
            .setSpec(spec)
            .build();
    Connection.get(connection.send(Topic.JOBS, id, event));
  }
}
