package dev.sluice.options;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Deployment;
import dev.sluice.config.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options through which the job and every command take their settings. */
public final class ConfigOptions {
  private static final Pattern SECRET =
      Pattern.compile("kafka\\..*(password|secret|jaas\\.config|keystore\\.key)");

  /** What a Kafka client has one of its {@code config.providers} look up. */
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{[^}]+}");

  @Option(
      names = "--config",
      paramLabel = "FILE",
      defaultValue = "${env:SLUICE_CONFIG}",
      description = "Settings, in YAML. Default: the file named by SLUICE_CONFIG, if any.")
  private @Nullable Path file;

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting; lists take commas.")
  private Map<String, String> overrides = new LinkedHashMap<>();

  @Option(
      names = "--bootstrap",
      paramLabel = "HOST:PORT",
      description = "Kafka's address. Default: 127.0.0.1:9092.")
  private @Nullable String bootstrap;

  /** What was given, under dotted keys. */
  public Map<String, String> values() {
    Map<String, String> values = file == null ? new TreeMap<>() : read(file);
    values.putAll(overrides());
    if (bootstrap != null) {
      values.put(Deployment.BOOTSTRAP.key(), bootstrap);
    }
    return values;
  }

  public boolean namesBroker() {
    return bootstrap != null;
  }

  /** What was given by {@code --set} alone. */
  public Map<String, String> overrides() {
    overrides.forEach(ConfigOptions::refuseSecret);
    return overrides;
  }

  /** Arguments show in the list of processes, and a Flink job's in its REST API. */
  private static void refuseSecret(String key, String value) {
    Limits.check(
        !SECRET.matcher(key).matches() || REFERENCE.matcher(value).matches(),
        key
            + " is a secret, and others can see a command's arguments; put it in the --config file");
  }

  public Deployment deployment() {
    return new Deployment(values());
  }

  /** Nested mappings become dotted keys, and lists get commas. Scalars keep their spelling. */
  public static Map<String, String> read(Path file) {
    try (InputStream in = Files.newInputStream(file);
        YAMLParser yaml = new YAMLFactory().createParser(in)) {
      Map<String, String> values = new TreeMap<>();
      if (yaml.nextToken() != null
          && yaml.currentToken() != JsonToken.VALUE_NULL
          && !yaml.getText().isEmpty()) {
        Limits.check(yaml.isExpectedStartObjectToken(), file + ": expected lines of 'key: value'");
        flatten(file, yaml, "", values);
        Limits.check(yaml.nextToken() == null, file + ": expected one YAML document, found more");
      }
      return values;
    } catch (JsonProcessingException e) {

      String line = e.getLocation() == null ? "" : ", line " + e.getLocation().getLineNr();

      throw new BadInputException(file + line + ": not valid YAML: " + syntaxProblem(e));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** YAML's own message also quotes the line, which may hold a password. */
  public static String syntaxProblem(JsonProcessingException e) {
    return e.getOriginalMessage()
        .lines()
        .filter(line -> !line.startsWith(" "))
        .collect(Collectors.joining(": "));
  }

  private static void flatten(Path file, YAMLParser yaml, String prefix, Map<String, String> values)
      throws IOException {
    while (yaml.nextToken() == JsonToken.FIELD_NAME) {
      String key = prefix + yaml.currentName();
      String where = file + ", line " + yaml.currentTokenLocation().getLineNr() + ": " + key;
      if (yaml.nextToken() == JsonToken.START_OBJECT) {
        flatten(file, yaml, key + ".", values);
      } else {
        Limits.check(!yaml.isCurrentAlias(), where + " is an alias; write the value out");
        Limits.check(values.put(key, text(yaml, where)) == null, where + " is set twice");
      }
    }
  }

  private static String text(JsonParser yaml, String where) throws IOException {
    if (!yaml.isExpectedStartArrayToken()) {
      return yaml.currentToken() == JsonToken.VALUE_NULL ? "" : yaml.getText();
    }
    StringJoiner items = new StringJoiner(",");
    while (yaml.nextToken() != JsonToken.END_ARRAY) {
      Limits.check(yaml.currentToken().isScalarValue(), where + " must be a list of plain values");
      items.add(yaml.getText());
    }
    return items.toString();
  }
}
