package dev.sluice.history;

import dev.sluice.schema.HistoryRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** One pass over a history: its counts, its problems, and its progress bar on a terminal. */
final class Reading implements AutoCloseable {
  private static final int PROBLEMS_KEPT = 100;

  private final Consumer<HistoryRecord> each;
  private final @Nullable ProgressBar bar;
  private final List<String> problems = new ArrayList<>();
  private long entries;
  private long decisions;
  long undecided;

  @SuppressWarnings("SystemConsoleNull") // Java 17 has no Console.isTerminal.
  Reading(Consumer<HistoryRecord> each, long steps) {
    this.each = each;
    bar =
        System.console() == null
            ? null
            : new ProgressBarBuilder()
                .setTaskName("Reading history")
                .setInitialMax(steps)
                .setStyle(ProgressBarStyle.ASCII)
                .clearDisplayOnFinish()
                .build();
  }

  void pass(HistoryRecord record) {
    entries += record.getEntry() == null ? 0 : 1;
    decisions += record.getDecision() == null ? 0 : 1;
    each.accept(record);
  }

  void step(long steps) {
    if (bar != null) {
      bar.stepBy(steps);
    }
  }

  void problem(String problem) {
    if (problems.size() < PROBLEMS_KEPT) {
      problems.add(problem);
    }
  }

  History.Summary summary() {
    return new History.Summary(entries, decisions, undecided, List.copyOf(problems));
  }

  @Override
  public void close() {
    if (bar != null) {
      bar.close();
    }
  }
}
