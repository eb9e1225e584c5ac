package dev.sluice.wire;

import static java.util.Objects.requireNonNull;

import dev.sluice.config.BadInputException;
import dev.sluice.schema.Schemas;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Converts between one of the engine's types and the Avro class that carries it, by name. A
 * record's components are fields of the schema, and the schema's other fields take their defaults.
 * A sealed type's variants share one flat schema, whose {@code kind} is the variant's name.
 *
 * <p>A mismatch between the two fails at its first use, whatever the value. No sooner, since a
 * short command needs few.
 */
public final class Mapping<J, A extends SpecificRecordBase> {
  static {
    Schemas.trust();
  }

  private record Converter(UnaryOperator<Object> toAvro, UnaryOperator<Object> toJava) {
    static final Converter SAME = new Converter(value -> value, value -> value);
  }

  private final Class<J> javaType;
  private final Class<A> avroType;
  private volatile @Nullable Converter made;
  private final Consumer<A> migration;

  Mapping(Class<J> javaType, Class<A> avroType) {
    this(javaType, avroType, record -> {});
  }

  /**
   * The migration brings a record that an earlier format wrote up to date, before it is converted.
   */
  Mapping(Class<J> javaType, Class<A> avroType, Consumer<A> migration) {
    this.migration = migration;
    this.javaType = javaType;
    this.avroType = avroType;
  }

  public A toAvro(J value) {
    return avroType.cast(converter().toAvro.apply(value));
  }

  /** Throws {@link BadInputException} if the engine's type refuses the values. */
  public J fromAvro(A record) {
    migration.accept(record);
    return javaType.cast(converter().toJava.apply(record));
  }

  private Converter converter() {
    Converter converter = made;
    if (converter == null) {
      converter = converter(javaType, SpecificData.getForClass(avroType).getSchema(avroType));
      made = converter;
    }
    return converter;
  }

  private static Converter converter(Type type, Schema schema) {
    return switch (schema.getType()) {
      case UNION -> converter(type, schema.getTypes().get(1));
      case ARRAY ->
          list(
              converter(
                  ((ParameterizedType) type).getActualTypeArguments()[0], schema.getElementType()));
      case ENUM ->
          new Converter(
              byName((Class<?>) type, avroClass(schema)),
              byName(avroClass(schema), (Class<?>) type));
      case RECORD ->
          ((Class<?>) type).isSealed()
              ? variants((Class<?>) type, schema)
              : record((Class<?>) type, schema, null);
      default -> Converter.SAME;
    };
  }

  private static Converter list(Converter item) {
    return item.equals(Converter.SAME) ? item : new Converter(each(item.toAvro), each(item.toJava));
  }

  private static UnaryOperator<Object> each(UnaryOperator<Object> convert) {
    return value -> {
      Object[] items = ((List<?>) value).toArray();
      for (int i = 0; i < items.length; i++) {
        items[i] = convert.apply(items[i]);
      }
      return List.of(items);
    };
  }

  private static UnaryOperator<Object> byName(Class<?> from, Class<?> to) {
    Map<String, Object> named = new HashMap<>();
    Arrays.stream(to.getEnumConstants())
        .forEach(constant -> named.put(constant.toString(), constant));
    IdentityHashMap<Object, Object> twins = new IdentityHashMap<>();
    for (Object constant : from.getEnumConstants()) {
      Object twin = named.get(constant.toString());
      if (twin != null) {
        twins.put(constant, twin);
      } else if (!constant.toString().equals("UNKNOWN")) {
        throw new IllegalArgumentException(to.getName() + " has no " + constant);
      }
    }
    String what = from.getSimpleName();
    return value -> known(twins.get(value), what);
  }

  private static Converter variants(Class<?> sealed, Schema schema) {
    Schema.Field kind = schema.getField("kind");
    Map<Object, Converter> byClassAndKind = new HashMap<>();
    for (Class<?> variant : leaves(sealed).toList()) {
      String name =
          variant.getSimpleName().replaceAll("(?<=.)(?=[A-Z])", "_").toUpperCase(Locale.ROOT);
      Object symbol = SpecificData.getForSchema(schema).createEnum(name, kind.schema());
      Converter converter = record(variant, schema, symbol);
      byClassAndKind.put(variant, converter);
      byClassAndKind.put(symbol, converter);
    }
    return new Converter(
        value -> requireNonNull(byClassAndKind.get(value.getClass())).toAvro.apply(value),
        value ->
            known(byClassAndKind.get(((IndexedRecord) value).get(kind.pos())), "kind")
                .toJava
                .apply(value));
  }

  private static Stream<Class<?>> leaves(Class<?> type) {
    return type.isSealed()
        ? Arrays.stream(type.getPermittedSubclasses()).flatMap(Mapping::leaves).distinct()
        : Stream.of(type);
  }

  private static Converter record(Class<?> type, Schema schema, @Nullable Object kind) {
    try {
      Fields fields = new Fields(type, schema, kind);
      return new Converter(fields::toAvro, fields::toJava);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(type + " does not match " + schema.getFullName(), e);
    }
  }

  private static Class<?> avroClass(Schema schema) {
    return SpecificData.getForSchema(schema).getClass(schema);
  }

  private static <T> T known(@Nullable T value, String what) {
    if (value == null) {
      throw new BadInputException("its " + what + " is one that this version does not know");
    }
    return value;
  }

  /** The components of one record class, and where they go in the schema. */
  private static final class Fields {
    private record Link(Field component, int position, Converter converter, boolean optional) {}

    private final Link[] links;

    private final int[] constantPositions;
    private final Object[] constantValues;
    private final Constructor<?> newAvro;
    private final Constructor<?> newJava;

    Fields(Class<?> type, Schema schema, @Nullable Object kind)
        throws ReflectiveOperationException {

      Map<Integer, Object> constants = new TreeMap<>();
      for (Schema.Field field : schema.getFields()) {
        if (field.hasDefaultValue() && !field.schema().isNullable()) {
          constants.put(field.pos(), SpecificData.getForSchema(schema).getDefaultValue(field));
        }
      }
      if (kind != null) {
        constants.put(schema.getField("kind").pos(), kind);
      }
      RecordComponent[] components = type.getRecordComponents();
      links = new Link[components.length];
      for (int i = 0; i < links.length; i++) {
        RecordComponent component = components[i];
        Schema.Field field = schema.getField(component.getName());
        if (field == null) {
          throw new NoSuchFieldException(component.getName());
        }
        constants.remove(field.pos());
        Field value = type.getDeclaredField(component.getName());
        value.setAccessible(true);
        links[i] =
            new Link(
                value,
                field.pos(),
                converter(component.getGenericType(), field.schema()),
                component.getAnnotatedType().isAnnotationPresent(Nullable.class));
      }
      constantPositions = constants.keySet().stream().mapToInt(Integer::intValue).toArray();
      constantValues = constants.values().toArray();
      Class<?>[] types =
          Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
      newJava = type.getConstructor(types);
      newAvro = avroClass(schema).getConstructor();
    }

    Object toAvro(Object value) {
      try {
        IndexedRecord record = (IndexedRecord) newAvro.newInstance();
        for (int i = 0; i < constantPositions.length; i++) {
          record.put(constantPositions[i], constantValues[i]);
        }
        for (Link link : links) {
          Object component = link.component.get(value);
          if (component != null) {
            record.put(link.position, link.converter.toAvro.apply(component));
          }
        }
        return record;
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }

    Object toJava(Object record) {
      Object[] components = new Object[links.length];
      for (int i = 0; i < components.length; i++) {
        Link link = links[i];
        Object value = ((IndexedRecord) record).get(link.position);
        if (value != null) {
          components[i] = link.converter.toJava.apply(value);
        } else if (!link.optional) {
          throw new BadInputException(link.component.getName() + " is missing");
        }
      }
      try {
        return newJava.newInstance(components);
      } catch (InvocationTargetException e) {
        throw ExceptionUtils.asRuntimeException(e.getCause());
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
