package dev.sluice.agent.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Makes text fit for a heartbeat. */
public final class Text {
  private static final int MOST_CHARS = 200;
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  private Text() {}

  /** As one word of a shell script. */
  public static String quoted(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }

  public static String quoted(List<String> words) {
    return words.stream().map(Text::quoted).collect(Collectors.joining(" "));
  }

  public static String oneLine(String text) {
    return StringUtils.abbreviateMiddle(CONTROL.matcher(text).replaceAll(" "), "...", MOST_CHARS);
  }

  /** Sixteen hexadecimal digits that stand for these parts. */
  public static String digest(String... parts) {
    String uuid = UUID.nameUUIDFromBytes(String.join("\n", parts).getBytes(UTF_8)).toString();
    return uuid.substring(0, 8) + uuid.substring(uuid.length() - 8);
  }

  /** Split at spaces, with no quoting. */
  public static List<String> words(String text) {
    return List.of(StringUtils.split(text));
  }
}
