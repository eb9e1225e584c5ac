package dev.sluice.submit;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.config.Names;
import dev.sluice.options.ConfigOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Model.OptionSpec;

/**
 * A job file: the options of {@link JobOptions} as YAML keys, and {@code command}. A null is unset.
 * Several jobs are a list, a document each, or a list under {@code jobs}, beside the keys that they
 * share.
 */
public final class JobYaml {
  private static final YAMLFactory YAML = new YAMLFactory();

  private JobYaml() {}

  public static List<JobDescription> read(Path file) throws IOException {
    Limits.check(!Files.isDirectory(file), file + ": is a directory");
    try (InputStream in = Files.newInputStream(file);
        YAMLParser yaml = YAML.createParser(in)) {
      return read(file.toString(), yaml);
    }
  }

  /** The parser may be one of JSON. */
  public static List<JobDescription> read(String source, JsonParser yaml) throws IOException {
    try {
      List<JobDescription> jobs = new ArrayList<>();
      while (yaml.nextToken() != null) {
        // A file may well end with a separator.
        if (!yaml.currentToken().isScalarValue() || !yaml.getText().isEmpty()) {
          jobs.addAll(yaml.isExpectedStartArrayToken() ? list(yaml) : job(yaml));
        }
      }
      Limits.check(!jobs.isEmpty(), "expected lines of 'key: value'");
      return jobs;
    } catch (BadInputException | JsonProcessingException e) {
      String problem =
          e instanceof JsonProcessingException syntax
              ? "not valid "
                  + (yaml instanceof YAMLParser ? "YAML: " : "JSON: ")
                  + ConfigOptions.syntaxProblem(syntax)
              : e.getMessage();
      throw new BadInputException(
          source + ", line " + yaml.currentTokenLocation().getLineNr() + ": " + problem, e);
    }
  }

  private static List<JobDescription> list(JsonParser yaml) throws IOException {
    Limits.check(
        yaml.isExpectedStartArrayToken(), "jobs must be a list, each of its jobs after a dash");
    List<JobDescription> jobs = new ArrayList<>();
    while (yaml.nextToken() != JsonToken.END_ARRAY) {
      jobs.addAll(job(yaml));
    }
    Limits.check(!jobs.isEmpty(), "the list of jobs is empty");
    return jobs;
  }

  private static List<JobDescription> job(JsonParser yaml) throws IOException {
    Limits.check(yaml.isExpectedStartObjectToken(), "expected lines of 'key: value'");
    JobDescription job = new JobDescription();
    List<JobDescription> listed = List.of();
    Set<String> keys = new HashSet<>();
    while (yaml.nextToken() == JsonToken.FIELD_NAME) {
      String key = yaml.currentName().replace('_', '-');
      OptionSpec option = key.equals("command") || key.equals("jobs") ? null : option(key);
      Limits.check(keys.add(option == null ? key : option.longestName()), key + " is set twice");
      JsonToken value = yaml.nextToken();
      if (key.equals("jobs")) {
        listed = list(yaml);
      } else if (value != JsonToken.VALUE_NULL && option != null) {
        job.set(key, option.isMultiValue() ? texts(yaml, key) : List.of(scalar(yaml, key)));
      } else if (value != JsonToken.VALUE_NULL) {
        job.command(
            value == JsonToken.START_ARRAY
                ? texts(yaml, key)
                : List.of("sh", "-c", scalar(yaml, key)));
      }
    }
    listed.forEach(each -> each.inherit(job));
    return listed.isEmpty() ? List.of(job) : listed;
  }

  private static OptionSpec option(String key) {
    OptionSpec option = JobDescription.option(key);
    if (option == null) {
      throw Names.unknown(
          "key",
          key,
          Stream.concat(JobDescription.options().keySet().stream(), Stream.of("command", "jobs"))
              .toList());
    }
    return option;
  }

  private static List<String> texts(JsonParser yaml, String key) throws IOException {
    List<String> texts = new ArrayList<>();
    if (yaml.isExpectedStartArrayToken()) {
      while (yaml.nextToken() != JsonToken.END_ARRAY) {
        texts.add(scalar(yaml, key));
      }
    } else if (yaml.isExpectedStartObjectToken()) {
      while (yaml.nextToken() == JsonToken.FIELD_NAME) {
        String name = yaml.currentName();
        if (yaml.nextToken() != JsonToken.VALUE_NULL) {
          texts.add(name + "=" + scalar(yaml, key));
        }
      }
    } else {
      texts.add(scalar(yaml, key));
    }
    return texts;
  }

  /** As it is spelt, so that 1.10 and 007 reach the job unchanged. */
  private static String scalar(JsonParser yaml, String key) throws IOException {
    Limits.check(
        !(yaml instanceof YAMLParser parser && parser.isCurrentAlias()),
        key + " is an alias; write the value out");
    Limits.check(
        yaml.currentToken() != JsonToken.VALUE_NULL,
        key + " has a null in its list; remove it, or quote it if it is text");
    Limits.check(
        yaml.currentToken().isScalarValue(),
        key + " needs a plain value here; quote text that starts with { or [");
    return yaml.getText();
  }
}
