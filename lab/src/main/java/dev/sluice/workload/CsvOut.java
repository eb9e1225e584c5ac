package dev.sluice.workload;

import dev.sluice.config.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.jspecify.annotations.Nullable;

/** Writes CSV that is safe to open in a spreadsheet: text never becomes a formula. */
public final class CsvOut implements AutoCloseable {
  private static final CSVFormat FORMAT =
      CSVFormat.RFC4180.builder().setRecordSeparator('\n').get();

  /** A formula may also start after a semicolon or tab, where a spreadsheet splits on those. */
  private static final Pattern FORMULA_START =
      Pattern.compile("(^|[;\\t\\r\\n])(?=[\\s\"]*+[=+\\-@＝＋－＠])");

  private final CSVPrinter printer;

  private CsvOut(Writer out, String... header) {
    try {
      printer = new CSVPrinter(out, FORMAT);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    row((Object[]) header);
  }

  /** Creates or replaces a file. */
  public static CsvOut create(Path file, String... header) {
    try {
      return new CsvOut(Files.newBufferedWriter(file), header);
    } catch (NoSuchFileException e) {
      throw new BadInputException(file + ": cannot be written, as its folder does not exist", e);
    } catch (IOException e) {
      throw new BadInputException(file + ": cannot be written: " + e, e);
    }
  }

  /** Writes numbers as numbers; null, NaN and infinity as empty cells; and all else as text. */
  public void row(@Nullable Object... cells) {
    try {
      printer.printRecord(Arrays.stream(cells).map(CsvOut::text).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try {
      printer.close(true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String text(@Nullable Object cell) {
    if (cell == null) {
      return "";
    }
    if (cell instanceof Double value) {
      return Double.isFinite(value) ? Numbers.plain(value) : "";
    }
    return cell instanceof Number
        ? cell.toString()
        : FORMULA_START.matcher(cell.toString()).replaceAll("$1'");
  }
}
