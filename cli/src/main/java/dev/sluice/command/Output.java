package dev.sluice.command;

import dev.sluice.client.Json;
import dev.sluice.client.PlainJson;
import dev.sluice.options.Terminal;
import java.io.PrintWriter;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --json} option, and a command's two streams. */
final class Output {

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  boolean isJson() {
    return json;
  }

  /**
   * Prints {@code result} as JSON if that was asked for, and otherwise runs {@code text}. The
   * components of records become snake_case keys; the keys of maps stay as they are.
   */
  void print(Object result, Consumer<PrintWriter> text) {
    if (json) {
      out().println(Json.write(result));
    } else {
      text.accept(out());
    }
    out().flush();
  }

  /** The same for a result that is one line of text. */
  void printLine(Object result, String line) {
    print(result, out -> out.println(Terminal.plain(line)));
  }

  /** One line on standard error, which may quote what users wrote. */
  void warn(String line) {
    err().println(Terminal.plain(line));
  }

  /** An Avro record as part of a result. */
  static Map<String, @Nullable Object> fields(IndexedRecord record) {
    return PlainJson.fields(record, Json::key);
  }

  PrintWriter out() {
    return command.commandLine().getOut();
  }

  PrintWriter err() {
    return command.commandLine().getErr();
  }
}
