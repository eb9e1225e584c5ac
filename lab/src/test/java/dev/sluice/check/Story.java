package dev.sluice.check;

import dev.sluice.schema.Control;
import dev.sluice.schema.ControlKind;
import dev.sluice.schema.Decision;
import dev.sluice.schema.DecisionKind;
import dev.sluice.schema.Device;
import dev.sluice.schema.EntryKind;
import dev.sluice.schema.Heartbeat;
import dev.sluice.schema.HistoryRecord;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JobEventKind;
import dev.sluice.schema.JobSpec;
import dev.sluice.schema.JournalEntry;
import dev.sluice.schema.NodeReport;
import dev.sluice.schema.Origin;
import dev.sluice.schema.Slot;
import dev.sluice.schema.WorkerId;
import dev.sluice.schema.WorkerReport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Writes a small history, one step to a call, and checks it. */
final class Story {

  final List<HistoryRecord> records = new ArrayList<>();
  private long offset = -1;
  private long seq;
  private long requests;
  private long counter;

  /** Nodes a and b, in racks of the same names, each with two 16 GiB T4s and four cores. */
  Story(String... settings) {
    entry(JournalEntry.newBuilder().setKind(EntryKind.START).setSettings(pairs(settings)));
    report("a", 0).report("b", 0);
  }

  Story report(String node, long appliedSeq, WorkerReport... workers) {
    return report(
        node,
        report -> {
          report.getHeartbeat().setAppliedSeq(appliedSeq);
          report.getHeartbeat().setWorkers(List.of(workers));
        });
  }

  Story report(String node, Consumer<NodeReport> change) {
    Heartbeat heartbeat =
        Heartbeat.newBuilder()
            .setNode(node)
            .setRack(node)
            .setIncarnation(1)
            .setCounter(++counter)
            .setCpuMilli(4000)
            .setMemoryMib(4000)
            .setDevices(
                List.of(
                    new Device(node + 0, "T4", 16384, true),
                    new Device(node + 1, "T4", 16384, true)))
            .build();
    NodeReport report = new NodeReport(heartbeat, false, false, List.of());
    change.accept(report);
    return entry(JournalEntry.newBuilder().setKind(EntryKind.NODE).setReport(report));
  }

  Story submit(String job, int workers) {
    return submit(job, spec -> spec.setWorkers(workers));
  }

  Story submit(String job, Consumer<JobSpec> change) {
    JobSpec spec = JobSpec.newBuilder().setTeam("t").build();
    change.accept(spec);
    return event(JobEventKind.SUBMIT, job, event -> event.setSpec(spec))
        .answer(DecisionKind.ACCEPT);
  }

  Story event(JobEventKind kind, String job, Consumer<JobEvent> change) {
    JobEvent event = JobEvent.newBuilder().setKind(kind).setJob(job).build();
    change.accept(event);
    return request(JournalEntry.newBuilder().setKind(EntryKind.JOB).setEvent(event));
  }

  Story control(ControlKind kind, String node, String... set) {
    Control control = Control.newBuilder().setKind(kind).setNode(node).setSet(pairs(set)).build();
    return request(JournalEntry.newBuilder().setKind(EntryKind.CONTROL).setControl(control));
  }

  Story repeatRequest() {
    requests--;
    return event(JobEventKind.END, "any", event -> {});
  }

  Story answer(DecisionKind kind) {
    return decide(kind, "", decision -> decision.setOrigin(origin(requests - 1)));
  }

  /** One worker on each device; a device's name starts with that of its node. */
  Story start(DecisionKind kind, String job, String... devices) {
    List<Slot> slots = new ArrayList<>();
    for (String device : devices) {
      slots.add(new Slot(slots.size(), 0, device.substring(0, 1), List.of(device), 1000, 0));
    }
    return decide(kind, job, decision -> decision.setWorkers(slots));
  }

  Story place(String job, String... devices) {
    return start(DecisionKind.PLACE, job, devices);
  }

  Story stop(DecisionKind kind, String job, long attempt, int... indexes) {
    return decide(
        kind,
        job,
        d -> d.setStopped(Arrays.stream(indexes).mapToObj(i -> new WorkerId(i, attempt)).toList()));
  }

  Story node(DecisionKind kind, String node, String... devices) {
    return decide(
        kind,
        "",
        decision -> {
          decision.setNode(node);
          decision.setDevices(List.of(devices));
        });
  }

  Story decide(DecisionKind kind, String job, Consumer<Decision> change) {
    Decision before = records.get(records.size() - 1).getDecision();
    if (before != null) {
      before.setLast(false);
    }
    Decision decision =
        Decision.newBuilder()
            .setPool("p")
            .setSeq(++seq)
            .setTimeMs(0)
            .setPoolTimeMs(0)
            .setJournalOffset(offset)
            .setEngineVersion("1")
            .setLast(true)
            .setKind(kind)
            .setJob(job)
            .build();
    records.add(new HistoryRecord("p", offset, 0L, null, decision));
    return amend(change);
  }

  /** Changes the latest decision. */
  Story amend(Consumer<Decision> change) {
    change.accept(records.get(records.size() - 1).getDecision());
    return this;
  }

  Story edit(Consumer<List<HistoryRecord>> change) {
    change.accept(records);
    return this;
  }

  Violations check() {
    Checker checker = new Checker();
    records.forEach(checker);
    checker.finish();
    return checker.violations();
  }

  private Story request(JournalEntry.Builder entry) {
    return entry(entry.setPreviousOffset(requests - 1).setOrigin(origin(requests++)));
  }

  private Story entry(JournalEntry.Builder entry) {
    records.add(new HistoryRecord("p", ++offset, 0L, entry.build(), null));
    return this;
  }

  private static Origin origin(long offset) {
    return new Origin("jobs", "id", 0, offset);
  }

  private static Map<String, String> pairs(String... settings) {
    return Arrays.stream(settings)
        .map(s -> s.split("=", 2))
        .collect(Collectors.toMap(s -> s[0], s -> s[1]));
  }
}
