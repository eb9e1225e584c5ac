package dev.sluice.report;

import static dev.sluice.fleet.JobBuilder.workers;
import static dev.sluice.report.Histories.job;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sluice.pipeline.Gate;
import dev.sluice.schema.Decision;
import dev.sluice.schema.DecisionKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a report says, as its page is given it. */
class FindingsTest {
  @TempDir Path dir;
  private Path history;

  @BeforeEach
  void simulate() throws IOException {
    history = Histories.twoJobs(dir.resolve("h.avro"), "first");
  }

  @Test
  void opensWithWhatHappened() throws IOException {
    assertThat(texts(page(history), "/answer"))
        .containsExactly(
            "2 of 2 jobs finished. They took a mean of 1m55s from submission to end, of which 40s was waiting.");
  }

  @Test
  void aClusterOnWhichJobsNeverRanIsNotRanked() throws IOException {
    JsonNode page = page(Histories.largeAndSmall(dir.resolve("l.avro"), "2x8"), "--cluster=1x4");

    assertThat(page.at("/contrast/ranked").asBoolean(true)).isFalse();
    assertThat(texts(page, "/warnings")).singleElement().asString().contains("only the 2 jobs");
    assertThat(page.at("/answer/0").asText()).contains("cluster 1x4 could not run 2 jobs");
    assertThat(page.get("runs"))
        .as("the distributions count the jobs that the figures do")
        .extracting(run -> run.at("/outcomes/jct/jobs").asInt())
        .containsExactly(2, 2);
  }

  @Test
  void filesAreRankedOnlyIfTheSameJobsEndedInEach() throws IOException {
    Path roomy = Histories.largeAndSmall(dir.resolve("roomy.avro"), "3x8");
    Path tight = Histories.largeAndSmall(dir.resolve("tight.avro"), "2x8");
    Path small = Histories.largeAndSmall(dir.resolve("small.avro"), "1x4");

    JsonNode same = page(tight, roomy);
    assertThat(same.at("/contrast/ranked").asBoolean()).isTrue();
    assertThat(same.at("/answer/0").asText())
        .isEqualTo(
            "Over the same 4 finished jobs, the mean completion time is shortest in roomy.avro: 55s, against 1m44s in tight.avro.");

    JsonNode fewer = page(tight, small);
    assertThat(fewer.at("/contrast/ranked").asBoolean(true)).isFalse();
    assertThat(fewer.at("/warnings/0").asText()).contains("none is called best. Only 2 jobs");
    assertThat(fewer.at("/contrast/cohorts/0/jobs").asInt()).isEqualTo(2);
  }

  @Test
  void jobsThatShareOnlyTheirIdsAreNotTheSame() throws IOException {
    Path shorter =
        Histories.of(
            dir.resolve("shorter.avro"),
            "1x4",
            job("first", 0, workers(4).team("<img>").takesMs(1000)),
            job("second", 21, workers(2).team("b").takesMs(50_000)));

    assertThat(page(history, shorter).at("/warnings/0").asText()).contains("No job ended");
  }

  @Test
  void aGainNamesThoseWhoPayForIt() throws IOException {
    JsonNode page = page(history, "--policy=srjf");

    assertThat(page.at("/answer/0").asText())
        .startsWith("The what-if with srjf would have cut the mean completion time by 15s")
        .contains("longer for jobs of team <img> (2m30s against 1m40s)");
    assertThat(page.at("/contrast/cohorts"))
        .extracting(cohort -> cohort.get("name").asText() + " " + cohort.at("/runs/1"))
        .containsExactly(
            "all jobs {\"meanJctS\":100.0,\"sooner\":1,\"later\":1}",
            "jobs of team <img> {\"meanJctS\":150.0,\"sooner\":0,\"later\":1}",
            "jobs of team b {\"meanJctS\":50.0,\"sooner\":1,\"later\":0}");
  }

  @Test
  void aJobThatNeverJoinedTheLineHasNoTimeToCompare() throws IOException {
    Path doomed =
        Histories.of(
            dir.resolve("doomed.avro"),
            "1x4",
            job("first", 0, workers(4).team("a").takesMs(100_000).limitMs(60_000)),
            job("next", 1, workers(1).team("b").takesMs(1000).gate(Gate.after(List.of("first")))));
    for (JsonNode page : List.of(page(doomed, "--policy=srjf"), page(doomed, doomed))) {
      assertThat(page.at("/runs/0/figures/finished").asInt()).isEqualTo(2);
      assertThat(page.at("/runs/0/outcomes/jct/timesMs")).hasToString("[60000]");
      assertThat(page.at("/contrast/cohorts"))
          .extracting(cohort -> cohort.get("name").asText() + ": " + cohort.get("jobs"))
          .containsExactly("all jobs: 1");
    }
  }

  @Test
  void sizesSayWhichJobsTheyHold() throws IOException {
    JsonNode sizes =
        page(Histories.largeAndSmall(dir.resolve("l.avro"), "2x8"))
            .at("/runs/0/outcomes/jctBySize");

    assertThat(sizes)
        .extracting(size -> size.get("name").asText() + ": " + size.get("jobs"))
        .containsExactly("up to 1 GPU: 2", "more than 1 and up to 8 GPUs: 2");
  }

  @Test
  void beforeAnyJobHasFinishedThereAreOnlyWaitsSoFar() throws IOException {
    JsonNode page = page(history, "--to=60s");

    assertThat(page.at("/runs/0/figures/meanWaitS").isNull()).isTrue();
    assertThat(texts(page, "/answer"))
        .containsExactly(
            "No job of the 2 submitted had finished. The 2 unfinished jobs had waited a mean of 20s so far, and 40s at most.");
  }

  @Test
  void anArchiveNamedByItsUriCanReplaceAnEarlierReport() throws IOException {
    Path archive = dir.resolve("archive");
    assertThat(Histories.run("backup", archive, "--of", history).status()).isZero();
    JsonNode figures = page(history).at("/runs/0/figures");
    assertThat(page(archive.toUri()).at("/runs/0/figures")).isEqualTo(figures);
  }

  @Test
  void aCutAfterTheHistorysEndAddsNoTime() throws IOException {
    assertThat(page(history, "--to=1h").at("/runs/0/toMs"))
        .isEqualTo(page(history).at("/runs/0/toMs"));
  }

  @ParameterizedTest
  @CsvSource({"--to=1h", "--policy=srjf"})
  void aHistoryWithoutJobsSaysSo(String option) throws IOException {
    assertThat(texts(page(Histories.of(dir.resolve("e.avro"), "2x4"), option), "/answer"))
        .containsExactly("No job was submitted in this time.");
  }

  @Test
  void anAlteredReasonIsSaidNotToBeChecked() throws IOException {
    JsonNode checks =
        page(Histories.altered(history, DecisionKind.PLACE, place -> place.setReason("a favour")))
            .at("/runs/0/checks");

    assertThat(checks.get("summary").asText()).isEqualTo("the wording of reasons was not checked");
    assertThat(texts(checks, "/checked")).anyMatch(line -> line.contains("derived again"));
  }

  @Test
  void aLegalDecisionThatTheEngineDidNotMakeFailsUnlessNothingIsDerived() throws IOException {
    Path altered = Histories.altered(history, DecisionKind.PLACE, FindingsTest::swapDevices);

    JsonNode page = page(history, altered);
    assertThat(page.at("/runs/1/checks/verdict").asText()).isEqualTo("Failed");
    assertThat(page.at("/warnings/0").asText()).startsWith("altered.avro fails its audit");
    assertThat(page.at("/contrast/ranked").asBoolean(true)).isFalse();

    JsonNode checks = page(altered, "--check-only").at("/runs/0/checks");
    assertThat(checks.get("verdict").asText()).isEqualTo("Partial");
    assertThat(texts(checks, "/unchecked")).contains("Not proved: no decision was derived again.");
  }

  @Test
  void theAuditsJsonHasBothSidesOfAMismatch() throws IOException {
    Path altered = Histories.altered(history, DecisionKind.PLACE, FindingsTest::swapDevices);
    JsonNode mismatch =
        new ObjectMapper()
            .readTree(Histories.run("audit --json", altered).out())
            .at("/first_mismatches/0");
    assertThat(mismatch.fieldNames())
        .toIterable()
        .containsExactly("pool", "journal_offset", "seq", "problem", "stored", "derived");
    assertThat(mismatch.at("/stored/kind").asText()).isEqualTo("PLACE");
    assertThat(mismatch.at("/stored/journal_offset")).isEqualTo(mismatch.get("journal_offset"));
    assertThat(texts(mismatch, "/stored/workers/0/devices"))
        .isEqualTo(texts(mismatch, "/derived/workers/1/devices"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      --cluster=2x4                       | cluster 2x4
      --policy=srjf --cluster=2x4         | srjf, cluster 2x4
      --set=policy=srjf                   | srjf
      --placement=best-fit                | placement best-fit
      --restart-cost=5m                   | restart-cost=5m
      --restart-cost=0m --cluster=2x4     | cluster 2x4
      --set=teams.b.guarantee=2           | teams.b.guarantee=2
      --set=policy=fifo                   | the same settings
      """)
  void aWhatIfIsNamedByWhatChanged(String options, String name) throws IOException {
    Object[] arguments = Stream.concat(Stream.of(history), Stream.of(options.split(" "))).toArray();

    assertThat(page(arguments).at("/runs/1/name").asText()).isEqualTo("what if: " + name);
    assertThat(Histories.run("whatif", arguments).out())
        .contains("what if: " + name + "  ", "The what-if with " + name + " ");
  }

  @Test
  void simulateNamesItsRunsInItsTableAndKeepsItsColumn() throws IOException {
    Path jobs = Files.writeString(dir.resolve("j.csv"), "id,submit,duration,gpus\na,0,10,1\n");
    Path csv = dir.resolve("out.csv");
    Histories.Result result =
        Histories.run(
            "simulate",
            "--jobs",
            jobs,
            "--cluster=1x1",
            "--policy=fifo",
            "--restart-cost=5m",
            "--out",
            csv);

    assertThat(result.out()).as(result.err()).contains("fifo, restart-cost=5m");
    assertThat(csv).content().contains("fifo").doesNotContain("restart-cost");
  }

  private static void swapDevices(Decision place) {
    var first = place.getWorkers().get(0);
    var second = place.getWorkers().get(1);
    List<String> devices = first.getDevices();
    first.setDevices(second.getDevices());
    second.setDevices(devices);
  }

  private JsonNode page(Object... arguments) throws IOException {
    String html = Files.readString(Histories.page(dir, arguments));
    return new ObjectMapper()
        .readTree(StringUtils.substringBetween(html, "type=\"application/json\">", "</script>"));
  }

  private static List<String> texts(JsonNode json, String pointer) {
    return List.of(new ObjectMapper().convertValue(json.at(pointer), String[].class));
  }
}
