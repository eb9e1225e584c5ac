package dev.sluice.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.config.Names;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecordBase;
import org.jspecify.annotations.Nullable;

/**
 * Records as the JSON that people write: no wrappers round unions, and defaults may be left out.
 * Avro's own JSON encoding allows neither. Bytes are in Base64.
 */
public final class PlainJson {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** With the keys of {@link Json}. */
  public static final PlainJson REQUESTS = new PlainJson(Json::key, true);

  /** The same, but it passes over what a later release has added. */
  static final PlainJson ANSWERS = new PlainJson(Json::key, false);

  private static final PlainJson AS_IN_SCHEMAS = new PlainJson(name -> name, true);

  private final UnaryOperator<String> naming;
  private final boolean strict;

  private PlainJson(UnaryOperator<String> naming, boolean strict) {
    this.naming = naming;
    this.strict = strict;
  }

  public <T extends SpecificRecordBase> T read(JsonNode json, Class<T> type) {
    return type.cast(record(json, SpecificData.get().getSchema(type), ""));
  }

  public static <T extends SpecificRecordBase> T read(String text, Class<T> type) {
    try {
      return AS_IN_SCHEMAS.read(JSON.readTree(text), type);
    } catch (JsonProcessingException e) {
      throw new BadInputException("not one JSON object: " + e.getOriginalMessage(), e);
    }
  }

  public static String write(IndexedRecord record) {
    return JSON.valueToTree(fields(record, name -> name)).toString();
  }

  /** As maps, lists and scalars, with the names of fields changed by {@code naming}. */
  public static Map<String, @Nullable Object> fields(
      IndexedRecord record, UnaryOperator<String> naming) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (Schema.Field field : record.getSchema().getFields()) {
      fields.put(naming.apply(field.name()), plain(record.get(field.pos()), naming));
    }
    return fields;
  }

  private static @Nullable Object plain(@Nullable Object value, UnaryOperator<String> naming) {
    if (value instanceof IndexedRecord record) {
      return fields(record, naming);
    } else if (value instanceof List<?> list) {
      return list.stream().map(item -> plain(item, naming)).toList();
    } else if (value instanceof Map<?, ?> map) {
      return new TreeMap<>(map);
    } else if (value instanceof ByteBuffer bytes) {
      return UTF_8.decode(Base64.getEncoder().encode(bytes.duplicate())).toString();
    }
    return value;
  }

  private Object record(JsonNode json, Schema schema, String path) {
    expect(json.isObject(), path.isEmpty() ? "the line" : path, "an object");
    String prefix = path.isEmpty() ? "" : path + ".";
    List<String> known =
        strict
            ? schema.getFields().stream().map(field -> prefix + naming.apply(field.name())).toList()
            : List.of();
    for (Map.Entry<String, JsonNode> given : json.properties()) {
      if (strict && !known.contains(prefix + given.getKey())) {
        throw Names.unknown("field", prefix + given.getKey(), known);
      }
    }
    SpecificData model = SpecificData.get();
    IndexedRecord record = (IndexedRecord) model.newRecord(null, schema);
    for (Schema.Field field : schema.getFields()) {
      String key = naming.apply(field.name());
      JsonNode given = json.get(key);
      Limits.check(given != null || field.hasDefaultValue(), prefix + key + " is missing");
      record.put(
          field.pos(),
          given == null
              ? model.deepCopy(field.schema(), model.getDefaultValue(field))
              : value(given, field.schema(), prefix + key));
    }
    return record;
  }

  private @Nullable Object value(JsonNode json, Schema schema, String path) {
    return switch (schema.getType()) {
      // Every union of ours is null or one other type.
      case UNION -> json.isNull() ? null : value(json, schema.getTypes().get(1), path);
      case RECORD -> record(json, schema, path);
      case ARRAY -> {
        expect(json.isArray(), path, "a list");
        yield IntStream.range(0, json.size())
            .mapToObj(i -> value(json.get(i), schema.getElementType(), path + "[" + i + "]"))
            .toList();
      }
      case MAP -> {
        expect(json.isObject(), path, "an object");
        Map<String, @Nullable Object> map = new TreeMap<>();
        json.properties()
            .forEach(
                e ->
                    map.put(
                        e.getKey(),
                        value(e.getValue(), schema.getValueType(), path + "." + e.getKey())));
        yield map;
      }
      case ENUM -> {
        String symbol = json.asText().toUpperCase(Locale.ROOT).replace('-', '_');
        if (!strict && !schema.hasEnumSymbol(symbol) && schema.getEnumDefault() != null) {
          symbol = schema.getEnumDefault();
        } else if (!schema.hasEnumSymbol(symbol)) {
          throw Names.unknown(
              path,
              json.asText(),
              schema.getEnumSymbols().stream().filter(s -> !s.equals("UNKNOWN")).toList());
        }
        yield SpecificData.get().createEnum(symbol, schema);
      }
      case STRING -> {
        expect(json.isTextual(), path, "a string");
        yield json.textValue();
      }
      case BOOLEAN -> {
        expect(json.isBoolean(), path, "true or false");
        yield json.booleanValue();
      }
      case INT -> {
        expect(
            json.canConvertToExactIntegral() && json.canConvertToInt(),
            path,
            "a whole number of 32 bits");
        yield json.intValue();
      }
      case LONG -> {
        expect(
            json.canConvertToExactIntegral() && json.canConvertToLong(),
            path,
            "a whole number of 64 bits");
        yield json.longValue();
      }
      case DOUBLE -> {
        expect(json.isNumber(), path, "a number");
        yield json.doubleValue();
      }
      case BYTES -> ByteBuffer.wrap(Base64.getDecoder().decode(json.asText()));
      default -> throw new IllegalArgumentException("No input has a field of type " + schema);
    };
  }

  private static void expect(boolean condition, String path, String what) {
    Limits.check(condition, path + " must be " + what);
  }
}
