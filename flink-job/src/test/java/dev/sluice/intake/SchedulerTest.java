package dev.sluice.intake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.cluster.Assignment;
import dev.sluice.cluster.Gauge;
import dev.sluice.cluster.NodeReport;
import dev.sluice.config.StorageFormat;
import dev.sluice.engine.Engine;
import dev.sluice.message.Decision;
import dev.sluice.message.Entry;
import dev.sluice.message.Issued;
import dev.sluice.message.Order;
import dev.sluice.message.Origin;
import dev.sluice.message.Status;
import dev.sluice.schema.JobEventKind;
import dev.sluice.schema.Outcome;
import dev.sluice.wire.Codec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SchedulerTest implements Scheduler.Output {
  private static final Entry TICK = new Entry.Tick();

  private final List<Entry> journal = new ArrayList<>();
  private final List<Issued> decisions = new ArrayList<>();
  private final List<String> statuses = new ArrayList<>();
  private final List<Assignment> assignments = new ArrayList<>();
  private long requests;

  @BeforeEach
  void startAPoolOfOneNode() {
    start("1");
    journal.add(
        new Entry.Node(new NodeReport(Samples.heartbeat("n", 1, 0), false, false, List.of())));
    journal.add(TICK);
  }

  @Test
  void aRestoreFromAnyCheckpointDecidesTheSameAgain() {
    Stream.of("a", "b", "c").forEach(this::submit);
    cancel("a");
    Scheduler first = scheduler("1", Map.of());
    Map<String, byte[]> state = new TreeMap<>();
    List<Map<String, byte[]>> checkpoints = new ArrayList<>();
    for (int offset = 0; offset < journal.size(); offset++) {
      feed(first, offset, offset + 1);
      first.save(Store.in(state));
      checkpoints.add(new TreeMap<>(state));
    }
    List<Issued> original = List.copyOf(decisions);
    assertThat(placed()).containsExactly("a by 1", "b by 1");

    for (int offset = 0; offset < journal.size(); offset++) {
      long saved = offset;
      decisions.clear();
      feed(scheduler("1", checkpoints.get(offset)));
      assertThat(decisions)
          .isEqualTo(original.stream().filter(each -> each.journalOffset() > saved).toList());
    }
  }

  @Test
  void aGapStopsItUnlessTheLossIsAccepted() {
    Scheduler strict = scheduler("1", Map.of());
    feed(strict, 0, 1);
    assertThatThrownBy(() -> feed(strict, 2, 3))
        .isInstanceOf(StopException.class)
        .hasMessageContainingAll("lacks offsets 1 to 1", "accept-data-loss");

    Scheduler lenient = lenient("1", Map.of());
    feed(lenient, 0, 1);
    feed(lenient, 2, 3);
    assertThat(lenient.engine().offset()).isEqualTo(2);
  }

  @Test
  void requestsGoOnAfterOneThatWasLost() {
    Stream.of("a", "lost", "b").forEach(this::submit);
    requests++; // A send that failed, and that a restore would repeat.
    submit("early");
    Scheduler before = lenient("1", Map.of());
    feed(before, 0, 5);
    feed(before, 6, 7);
    Map<String, byte[]> checkpoint = new TreeMap<>();
    before.save(Store.in(checkpoint));

    Scheduler after = lenient("1", checkpoint);
    feed(after);

    assertThat(after.engine().jobs()).containsExactly("a", "b");
  }

  @Test
  void aCopyWithoutStateWritesNoStatusUntilItHasCaughtUp() {
    submit("a");
    cancel("a");
    Map<String, byte[]> state = PoolRecords.fresh(journal.size());
    for (int offset = 0; offset < journal.size(); offset++) {
      assertThat(statuses).isEmpty();
      Scheduler copy = scheduler("1", state);
      feed(copy, offset, offset + 1);
      copy.flushStatus();
      state = offset == 0 ? new TreeMap<>() : state;
      copy.save(Store.in(state));
    }

    assertThat(statuses)
        .containsExactly(
            "default/job/a CANCELLED", "default/node/n", "default/line", "default/pool");
  }

  @Test
  void withNoStateItRefusesAnotherVersionsJournal() {
    assertThatThrownBy(() -> feed(scheduler("2", Map.of())))
        .isInstanceOf(StopException.class)
        .hasMessageContainingAll("no state", "rebuild");
    assertThat(decisions).isEmpty();
  }

  @Test
  void anotherVersionsStartStopsItUntilARebuild() {
    start("2");
    Scheduler scheduler = scheduler("1", Map.of());
    assertThatThrownBy(() -> feed(scheduler))
        .isInstanceOf(StopException.class)
        .hasMessageContaining("version 2 started at journal offset 3");

    Map<String, byte[]> rebuilt = new TreeMap<>();
    new PoolRecords(Codec.WriterSchemas.NONE)
        .rebuild(scheduler.engine(), journal.size(), Store.in(rebuilt));
    start("1");
    submit("a");
    assignments.clear();
    feed(scheduler("1", rebuilt));
    assertThat(placed()).containsExactly("a by 1");
    assertThat(assignments).map(assignment -> assignment.tasks().size()).containsExactly(0, 1);
  }

  @Test
  void anUpgradeKeepsWhatTheOldVersionDecidedAndAnswersWhatItDidNot() {
    Map<String, byte[]> savepoint = savepointThenPlace("a");
    submit("b");
    start("2");
    journal.add(TICK);
    feed(scheduler("2", savepoint));
    assertThat(placed()).containsExactly("a by 1", "b by 2");
    assertEachSeqIsWrittenOnceInOrder();

    Set<Issued> once = Set.copyOf(decisions);
    feed(scheduler("2", savepoint));
    assertThat(decisions).hasSizeGreaterThan(once.size()).hasSameElementsAs(once);
  }

  @Test
  void anUpgradeActsOnAFaultThatTheOldVersionNeverSaw() {
    Map<String, byte[]> savepoint = savepointThenPlace("a");
    Gauge fault = new Gauge("g1", Gauge.Activity.IDLE, 79, 1, 0, 0, 0);
    journal.add(
        new Entry.Node(new NodeReport(Samples.heartbeat("n", 2, 0), false, false, List.of(fault))));
    journal.add(TICK);
    start("2");
    submit("b");

    feed(scheduler("2", savepoint));

    assertThat(decisions).map(Issued::decision).hasAtLeastOneElementOfType(Decision.Drain.class);
    assertThat(placed()).containsExactly("a by 1");
  }

  @Test
  void aRollbackLeavesOutTheSettingsThatItCannotRead() {
    Engine engine = new Engine("default", Engine.Listener.NONE);
    engine.replay(0, 0, new Entry.Start("2", Map.of("policy", "fifo", "novel", "on")), List.of());
    Entry.Control theirs = configure(Map.of("policy", "oracle", "teams.red.mood", "good"));
    engine.replay(1, 0, theirs, List.of(new Decision.Accept("", "", theirs.origin(), "")));
    engine.step(2, 0, configure(Map.of("seed", "7")));
    engine.step(3, 0, configure(Map.of("seed", "8", "novel", "off")));

    assertThat(engine.settings().text()).isEqualTo(Map.of("policy", "fifo", "seed", "7"));
  }

  @Test
  void anUpgradeRefusesAHoleInTheOldVersionsDecisions() {
    Map<String, byte[]> savepoint = savepointThenPlace("a");
    decisions.removeIf(each -> each.decision() instanceof Decision.Accept);
    start("2");
    assertThatThrownBy(() -> feed(scheduler("2", savepoint)))
        .isInstanceOf(StopException.class)
        .hasMessageContaining("without writing seq 2");
  }

  @Test
  void theOldVersionRebuiltWritesWhatItLeftUnwritten() {
    Map<String, byte[]> checkpoint = savepointThenPlace("a");
    List<Issued> made = List.copyOf(decisions);
    Engine lastWhole = scheduler("1", checkpoint).engine();
    decisions.removeIf(each -> each.seq() > lastWhole.seq());
    start("2");
    Map<String, byte[]> rebuilt = rebuilt(lastWhole);
    start("1");
    submit("b");

    feed(scheduler("1", rebuilt));

    assertThat(decisions).startsWith(made.toArray(Issued[]::new));
    assertThat(placed()).containsExactly("a by 1", "b by 1");
  }

  @Test
  void halfARoundStopsAnotherVersionUntilItsOwnHasCompletedIt() {
    Map<String, byte[]> savepoint = savepointThenHalfARound();
    start("2");
    assertThatThrownBy(() -> feed(scheduler("2", savepoint)))
        .isInstanceOf(StopException.class)
        .hasMessageContaining("without writing seq " + (decisions.size() + 1));

    Map<String, byte[]> rebuilt = rebuilt(scheduler("1", savepoint).engine());
    start("1");
    feed(scheduler("1", rebuilt));

    assertThat(placed().distinct()).containsExactly("a by 1", "b by 1");
  }

  @Test
  void halfARoundIsKeptIfTheLossIsAccepted() {
    Map<String, byte[]> savepoint = savepointThenHalfARound();
    start("2");
    journal.add(TICK);

    feed(lenient("2", savepoint));

    assertThat(placed()).containsExactly("a by 1", "b by 2");
    assertEachSeqIsWrittenOnceInOrder();
  }

  @Test
  void aJournalOfALaterFormatIsRefusedEvenIfLossIsAccepted() {
    journal.add(new Entry.Start("9", Map.of(), StorageFormat.CURRENT + 1, Map.of()));

    assertThatThrownBy(() -> feed(lenient("1", Map.of())))
        .isInstanceOf(StopException.class)
        .hasMessageContaining("has format " + (StorageFormat.CURRENT + 1));
  }

  @Test
  void theDefaultsOfTheReleaseThatRanStayInForce() {
    journal.add(
        new Entry.Start(
            "1",
            Map.of("stop-grace", "9s"),
            StorageFormat.CURRENT,
            Map.of("policy", "fifo", "stop-grace", "1s", "paused", "off")));
    Scheduler scheduler = scheduler("1", Map.of());
    feed(scheduler);
    Map<String, byte[]> saved = new TreeMap<>();
    scheduler.save(Store.in(saved));

    assertThat(scheduler("1", saved).engine().settings().text())
        .isEqualTo(Map.of("policy", "fifo", "stop-grace", "9s"));
  }

  @Test
  void anIdleSchedulerStillWritesItsSummary() {
    Scheduler scheduler = scheduler("1", Map.of());
    feed(scheduler);
    scheduler.flushStatus();
    statuses.clear();
    for (int second = 1; second <= 12; second++) {
      scheduler.accept(
          scheduler.engine().offset() + 1, scheduler.engine().stored().timeMs() + 1000, TICK);
      scheduler.flushStatus();
    }

    assertThat(statuses).containsExactly("default/pool", "default/pool");
  }

  @Test
  void aTeamsStatusIsWrittenWhenItChanges() {
    journal.add(new Entry.Start("1", Map.of("teams.red.weight", "2", "teams.blue.weight", "1")));
    Scheduler scheduler = scheduler("1", Map.of());
    Supplier<List<String>> teamsWritten =
        () -> {
          statuses.clear();
          feed(scheduler);
          scheduler.flushStatus();
          return statuses.stream().filter(key -> key.contains("/team/")).toList();
        };
    assertThat(teamsWritten.get()).containsExactly("default/team/blue", "default/team/red");

    journal.add(configure(Map.of("teams.red.weight", "3")));
    assertThat(teamsWritten.get()).containsExactly("default/team/red");

    scheduler.holdStatus();
    journal.add(configure(Map.of("seed", "7")));
    assertThat(teamsWritten.get())
        .as("after another copy may have written")
        .containsExactly("default/team/blue", "default/team/red");
  }

  @Test
  void aForgottenJobsEndingPrecedesItsTombstone() {
    journal.add(new Entry.Start("1", Map.of("finished.keep-for", "1s")));
    submitWithoutTick("a");
    cancel("a");
    journal.addAll(Collections.nCopies(5, TICK));
    Scheduler scheduler = scheduler("1", Map.of());
    feed(scheduler);
    scheduler.flushStatus();
    scheduler.flushStatus();
    assertThat(statuses)
        .containsExactly(
            "default/job/a CANCELLED",
            "default/job/a gone",
            "default/node/n",
            "default/line",
            "default/pool");
  }

  /** The jobs are placed in one round. */
  private Map<String, byte[]> savepointThenPlace(String... jobs) {
    Scheduler old = scheduler("1", Map.of());
    feed(old);
    Map<String, byte[]> savepoint = new TreeMap<>();
    old.save(Store.in(savepoint));
    Stream.of(jobs).forEach(this::submitWithoutTick);
    journal.add(TICK);
    feed(old);
    return savepoint;
  }

  /** One round places a and b, and only the first placement is written. */
  private Map<String, byte[]> savepointThenHalfARound() {
    Map<String, byte[]> savepoint = savepointThenPlace("a", "b");
    decisions.remove(decisions.size() - 1);
    assertThat(decisions.get(decisions.size() - 1).last()).isFalse();
    return savepoint;
  }

  private Map<String, byte[]> rebuilt(Engine engine) {
    Map<String, byte[]> state = new TreeMap<>();
    new PoolRecords(Codec.WriterSchemas.NONE).rebuild(engine, journal.size(), Store.in(state));
    return state;
  }

  private void start(String version) {
    journal.add(new Entry.Start(version, Map.of()));
  }

  private void submit(String job) {
    submitWithoutTick(job);
    journal.add(TICK);
  }

  private void submitWithoutTick(String job) {
    journal.add(Samples.request(Samples.submit(job), 0, requests, requests++ - 1));
  }

  private void cancel(String job) {
    var end = Samples.event(JobEventKind.END, job);
    end.setOutcome(Outcome.CANCELLED);
    journal.add(Samples.request(end, 0, requests, requests++ - 1));
    journal.add(TICK);
  }

  private Scheduler scheduler(String version, Map<String, byte[]> saved) {
    return new Scheduler(
        "default", version, false, saved, Codec.WriterSchemas.NONE, this::written, this);
  }

  private Scheduler lenient(String version, Map<String, byte[]> saved) {
    return new Scheduler(
        "default", version, true, saved, Codec.WriterSchemas.NONE, this::written, this);
  }

  private Entry.Control configure(Map<String, String> set) {
    return new Entry.Control(
        new Origin("sluice.control", "id", 0, requests),
        requests++ - 1,
        new Order.Configure("", "", set, List.of()));
  }

  private Iterator<Issued> written(long seq) {
    return decisions.stream().skip(seq).toList().iterator();
  }

  private void feed(Scheduler scheduler) {
    feed(scheduler, 0, journal.size());
  }

  private void feed(Scheduler scheduler, int from, int to) {
    IntStream.range(from, to)
        .forEach(offset -> scheduler.accept(offset, offset * 1000L, journal.get(offset)));
  }

  private void assertEachSeqIsWrittenOnceInOrder() {
    assertThat(decisions)
        .map(Issued::seq)
        .isEqualTo(LongStream.rangeClosed(1, decisions.size()).boxed().toList());
  }

  private Stream<String> placed() {
    return decisions.stream()
        .filter(each -> each.decision() instanceof Decision.Place)
        .map(each -> ((Decision.Place) each.decision()).job() + " by " + each.engineVersion());
  }

  @Override
  public void decided(Issued decision) {
    decisions.add(decision);
  }

  @Override
  public void assigned(Assignment assignment) {
    assignments.add(assignment);
  }

  @Override
  public void retired(String node) {}

  @Override
  public void status(String key, Status status) {
    statuses.add(
        key + (status == null ? " gone" : status.job() == null ? "" : " " + status.job().state()));
  }
}
