package dev.sluice.report;

import static dev.sluice.fleet.JobBuilder.workers;
import static dev.sluice.report.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sluice.cluster.OnStop;
import dev.sluice.config.Deployment;
import dev.sluice.fleet.JobBuilder;
import dev.sluice.fleet.Physics;
import dev.sluice.local.FlinkRest;
import dev.sluice.local.LivePool;
import dev.sluice.local.LocalStack;
import dev.sluice.server.Listening;
import dev.sluice.server.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** A real scheduler's line on one node of 4 GPUs, as {@code status} and the live page show it. */
@EnabledIfEnvironmentVariable(
    named = Browser.CHROMIUM,
    matches = ".+",
    disabledReason = Browser.WHY_SKIPPED)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LiveLineIT {
  private static final long HOUR_MS = 3_600_000;

  @TempDir static Path dir;
  private static LocalStack stack;
  private static LivePool pool;
  private static Server page;
  private static Browser browser;

  @BeforeAll
  static void start() throws IOException {
    Map<String, String> settings =
        Map.of("policy", "fifo", "teams.a.guarantee", "1", "teams.b.guarantee", "3");
    stack = LocalStack.start(dir, new Deployment(settings));
    stack.awaitReady(Duration.ofMinutes(3));
    pool = new LivePool(stack.deployment(), "default", Physics.FREE);
    pool.plug(1, 4, Duration.ofSeconds(1));
    page = Server.withoutLogins(Listening.onLoopback(0), List.of());
    page.show(stack.deployment());
    browser = new Browser(page.url());
    browser.slowTheNetwork();
  }

  @AfterAll
  static void stop() {
    browser.close();
    page.close();
    pool.close();
    stack.close();
  }

  @BeforeEach
  void emptyThePool() throws IOException {
    for (JsonNode job :
        json("status --state=waiting --state=reserved --state=starting --state=running")
            .get("jobs")) {
      sluice("cancel " + job.get("id").asText());
    }
    eventually(() -> assertThat(sluice("status")).contains("4 of 4 GPUs free, 0 unfinished"));
  }

  @Test
  void jobsStartInTheOrderOfTheirPlacesAndOneThatCanNeverFitHasNone() {
    submit("h1 h2 h3 h4", workers(1).team("a").onStop(OnStop.NEVER));
    awaitRunning("h4");
    submit("huge", JobBuilder.gpus(16).team("a"));
    submit("a1 a2", workers(1).team("a"));
    submit("b1", workers(1).team("b"));

    List<String> line = List.of("b1", "a1", "a2");
    for (int freed = 0; freed < line.size(); freed++) {
      List<String> left = line.subList(freed, line.size());
      eventually(
          () -> {
            for (String job : left) {
              int place = left.indexOf(job) + 1;
              assertThat(status(job).get("place_in_line").asInt()).as(job).isEqualTo(place);
              assertThat(row(job)).startsWith(String.valueOf(place));
            }
            assertThat(status("huge").get("place_in_line").isNull()).isTrue();
            assertThat(row("huge")).startsWith("–").contains("never-fits");
          });
      sluice("cancel h" + (freed + 1));
      awaitRunning(left.get(0));
    }
  }

  @Test
  void theExpectedStartAndTheReasonFollowTheJobsInTheWay() throws IOException {
    submit("short", workers(2).team("b").limitMs(HOUR_MS));
    submit("long", workers(2).team("b").limitMs(2 * HOUR_MS));
    awaitRunning("long");
    submit("next last", workers(4).team("b"));

    long startMs = awaitExpectedStart("next", 2, "0 GPUs free");
    eventually(
        () -> {
          String why = status("last").get("why_no_start").asText();
          assertThat(why).contains("time limit");
          assertThat(sluice("status last")).contains("not known: " + why);
          assertThat(row("last")).endsWith("not known: " + why);
        });

    sluice("update long --time-limit 5h");
    assertThat(awaitExpectedStart("next", 5, "0 GPUs free")).isEqualTo(startMs + 3 * HOUR_MS);
    sluice("cancel short");
    awaitExpectedStart("next", 5, "2 GPUs free");
    browser.assertClean("live-line");
    browser.assertAccessible();
  }

  @Test
  void aHeldJobIsNotAdmitted() {
    submit("r1", workers(2).team("b"));
    submit("r2 r3 waits held", workers(1).team("b"));
    eventually(() -> assertThat(status("held").get("place_in_line").asInt()).isEqualTo(2));
    sluice("hold held");

    eventually(
        () -> {
          assertThat(row("held")).startsWith("–").contains("held");
          assertThat(json("status").at("/pools/0/admitted_jobs").asInt()).isEqualTo(3);
          assertThat(browser.texts(".tile")).contains("Jobs admitted3running or about to");
        });
  }

  @Test
  void aReportOfTheLiveTopicsCountsWhatStatusDoes() throws IOException {
    pool.submit("brief", workers(4).team("b").takesMs(1000));
    submit("stays behind", workers(4).team("b"));
    awaitRunning("stays");
    eventually(() -> assertThat(row("behind")).startsWith("1"));
    int jobs = pool.submitted().size();

    try (Browser report = new Browser(Histories.page(dir, bootstrap()).toUri().toString())) {
      assertThat(report.find("#answer .answer").getText())
          .startsWith((jobs - 2) + " of " + jobs + " job")
          .contains("The 2 unfinished jobs had waited");
      assertThat(sluice("status")).contains("2 unfinished jobs");
      assertThat(report.find("#checks").getText())
          .contains("derived again")
          .doesNotContain("Found");
      assertThat(report.find("header").getText()).contains("live", "UTC");

      report.find("#timeline input").sendKeys("brief");
      report.find("#timeline .found button").click();
      assertThat(report.texts("#story .chip")).containsSubsequence("place", "finish");
      report.assertClean("report-live");
    }
    Path whatif = Histories.page(dir, bootstrap(), "--cluster=2x4");
    try (Browser report = new Browser(whatif.toUri().toString())) {
      assertThat(report.find("#answer").getText())
          .contains("The what-if with cluster 2x4", "Left out: 2 jobs that had not ended");
      report.assertClean("comparison-live");
    }
  }

  @Test
  void aDrainedNodesGpusAreTakenAndOutOfServiceAndAShareByMemoryHasItsSize() {
    submit("old", workers(2).team("b"));
    submit("part", JobBuilder.share(0, 10_000).team("a"));
    awaitRunning("part");
    sluice("drain default-n0");
    eventually(
        () ->
            assertThat(browser.texts(".tile"))
                .contains("GPUs taken56%2.25 of 4", "Out of service4of 4 devices"));
    assertThat(browser.texts("#node-warnings li"))
        .singleElement()
        .asString()
        .startsWith("default-n0 is drained");
    assertThat(browser.rows("#others").get(0)).startsWith("part", "running", "a", "0.25");
    sluice("undrain default-n0");

    sluice("cancel part");
    sluice("cancel old");
    eventually(
        () ->
            assertThat(browser.rows("#others").get(0))
                .startsWith("old", "cancelled")
                .last()
                .asString()
                .endsWith("UTC"));
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void aStoppedSchedulersStateIsShownAsOld() throws Exception {
    submit("survivor", workers(1).team("b"));
    eventually(() -> assertThat(browser.texts("#others td")).startsWith("survivor", "running"));
    assertThat(browser.texts("header .good")).hasSize(1);

    FlinkRest flink = new FlinkRest(stack.restAddress());
    flink.cancel(flink.runningJob());
    eventually(() -> assertThat(browser.find(".notice").getText()).contains("OLD STATE"));

    JsonNode summary = json("status").at("/pools/0");
    long asOfMs = summary.get("as_of_ms").asLong();
    assertThat(summary.get("old").asBoolean()).isTrue();
    assertThat(sluice("status"))
        .contains("OLD STATE: the scheduler last reported at " + second(asOfMs));
    assertThat(browser.texts("header .good")).isEmpty();
    assertThat(browser.texts("header .warn"))
        .containsExactly("● not current: as of " + utc(asOfMs));
    List<String> jobs = browser.texts("#others td");
    assertThat(jobs).startsWith("survivor", "was running");
    Awaitility.await("ages stand still, and the trend ends")
        .pollInSameThread()
        .during(Duration.ofSeconds(3))
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              assertThat(browser.texts("#others td")).isEqualTo(jobs);
              assertThat(
                      browser.run(
                          "return fetch('state').then(r => r.json()).then(s => s.snapshot.trend.at(-1).timeMs)"))
                  .isEqualTo(asOfMs);
            });
    browser.assertClean("live-old");
    browser.assertAccessible();
  }

  /** Returns the time, once both say that it is so many hours away. */
  private static long awaitExpectedStart(String job, int hours, String reason) throws IOException {
    eventually(
        () -> {
          JsonNode status = status(job);
          long startMs = status.get("expected_start_ms").asLong();
          assertThat(Math.round((double) (startMs - System.currentTimeMillis()) / HOUR_MS))
              .isEqualTo(hours);
          assertThat(status.get("reason").asText()).contains(reason);
          assertThat(sluice("status " + job)).contains(reason, second(startMs));
          assertThat(row(job)).endsWith(status.get("reason").asText(), utc(startMs));
        });
    return status(job).get("expected_start_ms").asLong();
  }

  private static void awaitRunning(String job) {
    eventually(
        () -> assertThat(status(job).get("state").asText()).isEqualToIgnoringCase("running"));
  }

  private static void submit(String ids, JobBuilder job) {
    Stream.of(ids.split(" ")).forEach(id -> pool.submit(id, job.takesMs(100 * HOUR_MS)));
  }

  /** The cells of a job in the page's line. */
  private static List<String> row(String job) {
    return browser.rows("#waiting").stream()
        .filter(cells -> cells.get(1).equals(job))
        .findAny()
        .orElse(List.of());
  }

  private static JsonNode status(String job) throws IOException {
    return json("status " + job).at("/jobs/0");
  }

  private static JsonNode json(String line) throws IOException {
    return new ObjectMapper().readTree(sluice(line + " --json"));
  }

  private static String sluice(String line) {
    Histories.Result result = Histories.run(line, bootstrap());
    assertThat(result.status()).as(result.toString()).isZero();
    return result.out();
  }

  private static String bootstrap() {
    return "--bootstrap=" + stack.deployment().kafka().get("bootstrap.servers");
  }

  private static String second(long ms) {
    return Instant.ofEpochMilli(ms).truncatedTo(ChronoUnit.SECONDS).toString();
  }

  private static String utc(long ms) {
    return second(ms).replace("T", " ").replace("Z", " UTC");
  }
}
