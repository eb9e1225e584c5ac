package dev.sluice.kube.object;

import java.util.Arrays;
import org.apache.commons.codec.digest.DigestUtils;

/** Short, stable hashes for names. Stored job ids depend on them. */
public final class Digest {
  private static final int CHARS = 10;

  private Digest() {}

  public static String of(Object... parts) {
    return DigestUtils.sha256Hex(Arrays.toString(parts)).substring(0, CHARS);
  }

  /** The name itself if it is short enough, and otherwise its start and its hash. */
  public static String shorten(String name, int mostChars) {
    return name.length() <= mostChars
        ? name
        : name.substring(0, mostChars - CHARS - 1) + "-" + of(name);
  }
}
