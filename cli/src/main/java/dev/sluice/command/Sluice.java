package dev.sluice.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.config.BadInputException;
import dev.sluice.schema.Schemas;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import picocli.AutoComplete;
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
      DemoCommand.class,
      UpCommand.class,
      SubmitCommand.class,
      StatusCommand.class,
      UiCommand.class,
      LogsCommand.class,
      JobCommands.Cancel.class,
      JobCommands.Hold.class,
      JobCommands.Release.class,
      JobCommands.Requeue.class,
      JobCommands.Update.class,
      ConfigureCommand.class,
      ControlCommands.Pause.class,
      ControlCommands.Resume.class,
      ControlCommands.Drain.class,
      ControlCommands.Undrain.class,
      ControlCommands.Retire.class,
      AgentCommand.class,
      TopicsCommand.class,
      SendCommand.class,
      TailCommand.class,
      SimulateCommand.class,
      ChaosCommand.class,
      BenchCommand.class,
      ExportCommand.class,
      RebuildCommand.class,
      AuditCommand.class,
      ReportCommand.class,
      WhyCommand.class,
      WhatifCommand.class,
      UsageCommand.class,
      PackCommand.class,
      FlowCommand.class,
      AutoComplete.GenerateCompletion.class,
      CommandLine.HelpCommand.class,
    })
public final class Sluice {
  static final int OK = 0;
  static final int CHECK_FAILED = 1;
  static final int BAD_INPUT = 2;

  private Sluice() {}

  public static void main(String[] args) {
    CommandLine command =
        commandLine().setOut(utf8(FileDescriptor.out)).setErr(utf8(FileDescriptor.err));
    int status = command.execute(args);
    command.getOut().flush();
    command.getErr().flush();
    System.exit(status);
  }

  /** Not through System.out, which would hide a closed pipe from {@code checkError}. */
  private static PrintWriter utf8(FileDescriptor stream) {
    return new PrintWriter(new FileOutputStream(stream), true, UTF_8);
  }

  /** The whole command tree. Commands write to its streams, so tests can capture them. */
  public static CommandLine commandLine() {
    Schemas.trust();
    return new CommandLine(new Sluice())
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(Sluice::explainUsage)
        .setExecutionExceptionHandler(Sluice::explain);
  }

  /** The whole usage text would scroll the mistake out of sight. */
  private static int explainUsage(CommandLine.ParameterException e, String[] args) {
    CommandLine command = e.getCommandLine();
    if (command.getParent() == null && args.length == 0) {
      command.usage(command.getErr());
      return BAD_INPUT;
    }
    String name = command.getCommandSpec().qualifiedName();
    Throwable cause = e.getCause() instanceof BadInputException bad ? bad : e;
    command.getErr().println(name + ": " + TextTable.plain(String.valueOf(cause.getMessage())));
    CommandLine.UnmatchedArgumentException.printSuggestions(e, command.getErr());
    command.getErr().println("See `" + name + " --help`.");
    return BAD_INPUT;
  }

  private static String explain(KafkaException e) {
    String cause = ExceptionUtils.getRootCause(e).getMessage();
    if (ExceptionUtils.indexOfType(e, TimeoutException.class) >= 0) {
      return "Kafka did not answer ("
          + cause
          + "). Check --bootstrap or --config, or start a local stack with `sluice up`.";
    }
    if (ExceptionUtils.indexOfType(e, AuthenticationException.class) >= 0) {
      return "Kafka refused the login; check the kafka.* settings: " + cause;
    }
    return (e instanceof AuthorizationException ? "Kafka's ACLs do not allow this: " : "Kafka: ")
        + cause;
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
    } else if (e instanceof KafkaException kafka) {
      message = explain(kafka);
    } else {
      throw thrown;
    }
    command
        .getErr()
        .println(
            command.getCommandSpec().qualifiedName()
                + ": "
                + TextTable.plain(String.valueOf(message)));
    return BAD_INPUT;
  }
}
