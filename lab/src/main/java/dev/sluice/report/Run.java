package dev.sluice.report;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.account.Figures;
import dev.sluice.account.JobAccount;
import dev.sluice.account.Waits;
import dev.sluice.whatif.Comparison;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.time.DurationFormatUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a report shows of one pool's history. The page reads it as JSON.
 *
 * @param hadJobs whether any job arrived, even before the report's time
 * @param compared whether the figures and {@code jobs} are only of the jobs that a what-if compares
 * @param jobs those that its figures count
 */
public record Run(
    String name,
    String pool,
    long fromMs,
    long toMs,
    boolean hadJobs,
    boolean simulated,
    boolean compared,
    @JsonIgnore List<JobAccount> jobs,
    Figures figures,
    @Nullable Waits unfinished,
    Checks checks,
    double heldGpuHours,
    Charts charts,
    Timeline.Picture timeline,
    DecisionSample.Kept decisions) {

  record Line(String name, List<Double> values) {}

  /** Means over steps of {@code stepMs}. */
  record Charts(
      long stepMs,
      List<Double> capacityGpus,
      List<Double> heldGpus,
      List<Double> fragmentedGpus,
      List<Double> runningJobs,
      List<Line> waitingByQueue,
      List<Line> gpusByTeam) {}

  public Run named(String other) {
    return with(other, compared, jobs, figures);
  }

  Run comparing(Comparison.Side side) {
    return with(name, true, side.jobs(), side.figures());
  }

  private Run with(String name, boolean compared, List<JobAccount> jobs, Figures figures) {
    return new Run(
        name,
        pool,
        fromMs,
        toMs,
        hadJobs,
        simulated,
        compared,
        jobs,
        figures,
        unfinished,
        checks,
        heldGpuHours,
        charts,
        timeline,
        decisions);
  }

  @JsonProperty
  Outcomes outcomes() {
    return Outcomes.of(jobs);
  }

  /** What was sampled or dropped to keep the page small, in sentences. */
  @JsonProperty
  public List<String> leftOut() {
    List<String> notes = new ArrayList<>();
    if (timeline.grainMs() > 1) {
      notes.add(
          "The timeline shows who held each device every "
              + DurationFormatUtils.formatDurationWords(timeline.grainMs() + 999, true, true)
              + ", so it misses some shorter runs.");
    }
    if (timeline.nodesLeftOut() > 0) {
      notes.add(
          String.format(
              Locale.ROOT,
              "The timeline has room for %,d devices, and leaves out the %,d nodes that joined last.",
              Timeline.MOST_DEVICES,
              timeline.nodesLeftOut()));
    }
    if (decisions.rows().size() < decisions.total()) {
      notes.add(
          String.format(
              Locale.ROOT,
              "%,d of %,d decisions are listed: no release, rank or dispatch%s%s.",
              decisions.rows().size(),
              decisions.total(),
              decisions.longest() == 0
                  ? ""
                  : ", and of a longer story only the " + decisions.longest() + " at its two ends",
              decisions.oneIn() == 1 ? "" : ", for one job or node in " + decisions.oneIn()));
    }
    int teamsLeftOut = outcomes().teamsLeftOut();
    if (teamsLeftOut > 0) {
      notes.add("The table of teams leaves out the " + teamsLeftOut + " that held least.");
    }
    return notes;
  }
}
