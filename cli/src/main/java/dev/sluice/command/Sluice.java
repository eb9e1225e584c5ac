package dev.sluice.command;

import dev.sluice.config.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The {@code sluice} command. */
@Command(
    name = "sluice",
    description = "Schedules jobs on GPU clusters, and proves what it decided.",
    version = "sluice 0.1.0",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    usageHelpAutoWidth = true,
    sortOptions = false,
    subcommands = {
      FlowCommand.class,
      CommandLine.HelpCommand.class,
    })
public final class Sluice {
  static final int OK = 0;
  static final int CHECK_FAILED = 1;
  static final int BAD_INPUT = 2;

  private Sluice() {}

  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  /** The whole command tree. Commands write to its streams, so tests can capture them. */
  public static CommandLine commandLine() {
    return new CommandLine(new Sluice())
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(Sluice::explain);
  }

  private static int explain(Exception thrown, CommandLine command, ParseResult parsed)
      throws Exception {
    Exception e = thrown instanceof UncheckedIOException io ? io.getCause() : thrown;
    String message;
    if (e instanceof NoSuchFileException missing) {
      message = missing.getFile() + ": no such file or directory";
    } else if (e instanceof AccessDeniedException denied) {
      message = denied.getFile() + ": permission denied";
    } else if (e instanceof BadInputException || e instanceof IOException) {
      message = e.getMessage();
    } else {
      throw thrown;
    }
    command.getErr().println(command.getCommandSpec().qualifiedName() + ": " + message);
    return BAD_INPUT;
  }
}
