package dev.sluice.command;

import dev.sluice.client.Gateway;
import dev.sluice.client.Requester.Answer;
import dev.sluice.client.Requester.Verdict;
import dev.sluice.config.Names;
import dev.sluice.config.Spans;
import dev.sluice.options.Terminal;
import dev.sluice.schema.Control;
import dev.sluice.schema.ControlKind;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JobEventKind;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What all commands share that ask something of the scheduler and wait for its answer. */
final class RequestOptions {
  private static final int NAMES_SHOWN = 3;

  @Option(names = "--pool", paramLabel = "NAME", description = "Default: the first pool.")
  private @Nullable String pool;

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      description = "Why; kept in the journal with your user name.")
  private String reason = "";

  @Option(
      names = "--timeout",
      paramLabel = "SPAN",
      description = "How long to wait for the scheduler's answer. Default: 30s.")
  private String timeout = "30s";

  @Mixin GatewayOptions gateway;
  @Mixin Output output;

  static String userName() {
    return System.getProperty("user.name", "");
  }

  String pool() {
    if (pool == null) {
      try (Gateway open = gateway.open()) {
        pool = open.pools().get(0);
      }
    }
    return pool;
  }

  JobEvent.Builder event(JobEventKind kind, String job) {
    return JobEvent.newBuilder()
        .setKind(kind)
        .setPool(pool())
        .setJob(job)
        .setSender(userName())
        .setReason(reason);
  }

  Control.Builder control(ControlKind kind) {
    return Control.newBuilder()
        .setKind(kind)
        .setPool(pool())
        .setSender(userName())
        .setReason(reason);
  }

  List<Answer> ask(String team, List<JobEvent> events) {
    try (Gateway open = gateway.open()) {
      return open.ask(team, events, patience());
    }
  }

  /** Asks, prints the answer and returns the exit status. */
  int run(Control.Builder control) {
    try (Gateway open = gateway.open()) {
      return report(List.of(open.order(control.build(), patience())));
    }
  }

  int report(List<Answer> answers) {
    output.print(
        Map.of("answers", answers),
        out -> describe(answers, EnumSet.of(Verdict.ACCEPTED, Verdict.IGNORED), out));
    return explainFailures(answers);
  }

  /** Says what was refused, warned of or not answered, and returns the exit status. */
  int explainFailures(List<Answer> answers) {
    describe(
        answers,
        answer ->
            answer.warning().isEmpty()
                ? ""
                : "warning: accepted, but it cannot start as things are: " + answer.warning(),
        output.err());
    describe(answers, EnumSet.of(Verdict.REFUSED, Verdict.UNANSWERED), output.err());
    Set<Verdict> verdicts = answers.stream().map(Answer::verdict).collect(Collectors.toSet());
    if (verdicts.contains(Verdict.UNANSWERED)) {
      output.warn(
          "No scheduler answered within "
              + timeout
              + ". Is the Flink job running? The request is stored in Kafka, and will be decided when it is.");
    }
    return verdicts.contains(Verdict.REFUSED)
        ? Terminal.BAD_INPUT
        : verdicts.contains(Verdict.UNANSWERED) ? Terminal.CHECK_FAILED : Terminal.OK;
  }

  static void describe(List<Answer> answers, Set<Verdict> wanted, PrintWriter out) {
    describe(
        answers,
        answer ->
            wanted.contains(answer.verdict())
                ? Names.of(answer.verdict())
                    + (answer.reason().isEmpty() ? "" : ": " + answer.reason())
                : "",
        out);
  }

  /** One line for all answers that are alike, since an array has hundreds. */
  private static void describe(
      List<Answer> answers, Function<Answer, String> wording, PrintWriter out) {
    Map<String, List<String>> subjects =
        answers.stream()
            .collect(
                Collectors.groupingBy(
                    wording,
                    LinkedHashMap::new,
                    Collectors.mapping(Answer::subject, Collectors.toList())));
    subjects.remove("");
    subjects.forEach(
        (words, names) -> {
          String shown = String.join(", ", names.subList(0, Math.min(NAMES_SHOWN, names.size())));
          String more =
              names.size() > NAMES_SHOWN ? " and " + (names.size() - NAMES_SHOWN) + " more" : "";
          out.println(Terminal.plain(shown + more + ": " + words));
        });
  }

  private Duration patience() {
    return Duration.ofMillis(Spans.parseMs(timeout));
  }
}
