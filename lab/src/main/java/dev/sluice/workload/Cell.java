package dev.sluice.workload;

import dev.sluice.config.BadInputException;
import dev.sluice.config.Names;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** One value of a table, read as the type that its column should hold. */
record Cell(Column column, Row row) {
  private static final int MAX_LENGTH = 1024;

  boolean isEmpty() {
    return column.text(row).isEmpty();
  }

  String text() {
    String text = column.text(row);
    if (text.length() > MAX_LENGTH) {
      throw error("is longer than " + MAX_LENGTH + " characters");
    }
    return text;
  }

  String required() {
    if (isEmpty()) {
      throw error("is empty");
    }
    return text();
  }

  /** The distinct items of a list that is joined by pipes. */
  List<String> list() {
    return isEmpty()
        ? List.of()
        : Arrays.stream(text().split("\\|"))
            .map(String::strip)
            .filter(item -> !item.isEmpty())
            .distinct()
            .toList();
  }

  /** Its list, by a parser of single items that quotes what it refuses. */
  <T> List<T> each(Function<String, T> parser) {
    return all(items -> items.stream().map(parser).toList());
  }

  <T> T all(Function<List<String>, T> parser) {
    try {
      return parser.apply(list());
    } catch (BadInputException e) {
      throw error("cannot be read: " + e.getMessage());
    }
  }

  double number(double min, double max) {
    return within(parse(column.numbers()::parse), min, max);
  }

  private double within(double value, double min, double max) {
    if (value < min || value > max) {
      throw error("must be from " + Numbers.plain(min) + " to " + Numbers.plain(max));
    }
    return value;
  }

  int whole(int min, int max) {
    double value = within(parse(column.numbers()::parseWhole), min, max);
    if (value != Math.rint(value)) {
      throw error("is not a whole number");
    }
    return (int) value;
  }

  int wholeOr(int ifEmpty, int min, int max) {
    return isEmpty() ? ifEmpty : whole(min, max);
  }

  /** A number of cores or GPUs, in thousandths. */
  int milli(int maxUnits) {
    double value = number(0, maxUnits);
    if (value > 0 && value < 0.001) {
      throw error("is below 0.001, the smallest share");
    }
    return (int) Math.round(value * 1000);
  }

  long durationMs() {
    return parse(text -> Durations.parseMs(text, column.numbers(), column.unit()));
  }

  /** Whether it is a point in time, and not a length of time. */
  boolean isDate() {
    return parse(column.dates()::isDate);
  }

  /** Milliseconds since 1970. */
  long dateMs() {
    return parse(column.dates()::parseMs);
  }

  /** Whether it is this word, in any case, spacing or punctuation. */
  boolean says(String word) {
    return Header.key(word).equals(Header.key(text()));
  }

  <E extends Enum<E>> E choiceOr(E ifEmpty) {
    if (isEmpty()) {
      return ifEmpty;
    }
    List<String> known = new ArrayList<>();
    for (E choice : ifEmpty.getDeclaringClass().getEnumConstants()) {
      if (says(choice.name())) {
        return choice;
      }
      known.add(Names.of(choice));
    }
    throw error("is not one of " + String.join(", ", known));
  }

  /** Applies a parser that gives its cause in an {@link IllegalArgumentException}. */
  <T> T parse(Function<String, T> parser) {
    try {
      return parser.apply(required());
    } catch (IllegalArgumentException e) {
      throw error(String.valueOf(e.getMessage()));
    }
  }

  BadInputException error(String cause) {
    return column.error(row, cause);
  }
}
