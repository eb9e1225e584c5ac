package dev.sluice.message;

import dev.sluice.cluster.Gauge;
import dev.sluice.cluster.Grade;
import dev.sluice.cluster.OnStop;
import dev.sluice.cluster.Phase;
import dev.sluice.cluster.Rank;
import dev.sluice.cluster.Shape;
import dev.sluice.cluster.constraint.Taint;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The present state of one thing, for people and dashboards. */
public record Status(
    String pool,
    long journalOffset,
    long timeMs,
    @Nullable JobStatus job,
    @Nullable NodeStatus node,
    @Nullable TeamStatus team,
    @Nullable PoolStatus summary,
    @Nullable LineStatus line) {
  /**
   * A running scheduler writes the summary at least this often, so that readers can tell a dead
   * one.
   */
  public static final long REFRESH_MS = 5000;

  public enum JobState {
    WAITING,
    RESERVED,
    STARTING,
    RUNNING,
    SUCCEEDED,
    FAILED,
    CANCELLED,
    TIMED_OUT
  }

  public enum NodeState {
    READY,
    DRAINED,
    SILENT,
    LOST
  }

  public record WorkerStatus(
      String job,
      int index,
      long attempt,
      Phase phase,
      String node,
      List<String> devices,
      int milli) {}

  public record JobStatus(
      String id,
      JobState state,
      String team,
      String user,
      String group,
      int priority,
      Shape shape,
      int minWorkers,
      int maxWorkers,
      List<WorkerStatus> workers,
      int size,
      long submittedMs,
      long arrival,
      Rank rank,
      Grade grade,
      Cause cause,
      String reason,
      long expectedStartMs,
      double serviceGpuSeconds,
      int preemptions,
      int failures,
      @Nullable Integer exitCode,
      String log,
      long items,
      long itemsDone,
      long serviceMilli,
      double lostGpuSeconds,
      long eligibleMs,
      boolean service,
      String title,
      long timeLimitMs,
      long describedMs,
      long startedMs,
      long endedMs,
      boolean isProtected,
      int groupLimit,
      OnStop onStop) {}

  public record DeviceStatus(
      String uuid,
      String model,
      int memoryMib,
      int freeMilli,
      Gauge.Activity activity,
      int foreignMemoryMib,
      String problem) {}

  public record NodeStatus(
      String name,
      NodeState state,
      String reason,
      boolean flapping,
      String address,
      String rack,
      Map<String, String> labels,
      int cpuMilli,
      long freeCpuMilli,
      int memoryMib,
      long freeMemoryMib,
      List<DeviceStatus> devices,
      List<WorkerStatus> workers,
      List<String> warnings,
      List<Taint> taints,
      Map<String, Long> freeResources,
      String ssh) {}

  public record TeamStatus(
      String name,
      long heldMilli,
      long guaranteeMilli,
      @Nullable Long limitMilli,
      double weight,
      double pastMilli,
      int unfinishedJobs,
      int waitingJobs,
      long borrowedMilli) {
    public TeamStatus withPastMilli(double milli) {
      return new TeamStatus(
          name,
          heldMilli,
          guaranteeMilli,
          limitMilli,
          weight,
          milli,
          unfinishedJobs,
          waitingJobs,
          borrowedMilli);
    }
  }

  public record PoolStatus(
      String engineVersion,
      long seq,
      Map<String, String> settings,
      int nodes,
      long totalMilli,
      long freeMilli,
      int unfinishedJobs,
      int waitingJobs,
      boolean massSilence,
      int nodesAhead,
      int admittedJobs,
      long refreshMs,
      List<Window> windows,
      int gatedJobs) {}

  public record LineStatus(List<Long> arrivals, List<Prospect> prospects) {}

  public record Prospect(
      long arrival, Cause cause, String reason, long expectedStartMs, String whyNoStart) {}
}
