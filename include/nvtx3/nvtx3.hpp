// NVTX for C++: ranges that end with their scope or their owner, and marks. Thrust and CUB use it too.
#pragma GCC system_header
#if __has_include_next(<nvtx3/nvtx3.hpp>)
#include_next <nvtx3/nvtx3.hpp>
#elif !defined(NVTX3_CPP_DEFINITIONS_V1_0)
#define NVTX3_CPP_DEFINITIONS_V1_0

#include <nvtx3/nvToolsExt.h>
#include <string>
#include <type_traits>
#include <utility>

namespace nvtx3 {
inline namespace v1 {

// A domain is known by a type that has a static member `name`.
class domain {
  public:
    struct global {};

    template <class Tag = global> static const domain &get() noexcept {
        static const domain only(create(static_cast<Tag *>(nullptr)));
        return only;
    }
    domain(const domain &) = delete;
    operator nvtxDomainHandle_t() const noexcept {
        return handle;
    }

  private:
    explicit domain(nvtxDomainHandle_t handle) : handle(handle) {}
    static nvtxDomainHandle_t create(global *) {
        return nullptr;
    }
    static nvtxDomainHandle_t create(const char *name) {
        return nvtxDomainCreateA(name);
    }
    static nvtxDomainHandle_t create(const wchar_t *name) {
        return nvtxDomainCreateW(name);
    }
    template <class Tag> static nvtxDomainHandle_t create(Tag *) {
        return create(Tag::name);
    }

    nvtxDomainHandle_t handle;
};

// ---- What describes a range or a mark ----

struct rgb {
    using component_type = uint8_t;
    constexpr rgb(uint8_t red, uint8_t green, uint8_t blue) noexcept : red(red), green(green), blue(blue) {}
    uint8_t red, green, blue;
};

struct argb : rgb {
    constexpr argb(uint8_t alpha, uint8_t red, uint8_t green, uint8_t blue) noexcept
        : rgb(red, green, blue), alpha(alpha) {}
    uint8_t alpha;
};

class color {
  public:
    using value_type = uint32_t;
    constexpr color(uint32_t value) noexcept : value(value) {}
    constexpr color(argb parts) noexcept
        : value(uint32_t(parts.alpha) << 24 | parts.red << 16 | parts.green << 8 | parts.blue) {}
    constexpr color(rgb parts) noexcept : color(argb(255, parts.red, parts.green, parts.blue)) {}
    constexpr uint32_t get_value() const noexcept {
        return value;
    }
    constexpr nvtxColorType_t get_type() const noexcept {
        return NVTX_COLOR_ARGB;
    }

  private:
    uint32_t value;
};

class category {
  public:
    using id_type = uint32_t;
    constexpr explicit category(uint32_t number) noexcept : number(number) {}
    constexpr uint32_t get_id() const noexcept {
        return number;
    }

  private:
    uint32_t number;
};

template <class Domain = domain::global> class named_category_in : public category {
  public:
    template <class Tag> static const named_category_in &get() noexcept {
        static const named_category_in only(Tag::id, Tag::name);
        return only;
    }
    named_category_in(uint32_t number, const char *name) noexcept : category(number) {
        nvtxDomainNameCategoryA(domain::get<Domain>(), number, name);
    }
    named_category_in(uint32_t number, const wchar_t *name) noexcept : category(number) {
        nvtxDomainNameCategoryW(domain::get<Domain>(), number, name);
    }
};

template <class Domain = domain::global> class registered_string_in {
  public:
    template <class Tag> static const registered_string_in &get() noexcept {
        static const registered_string_in only(Tag::message);
        return only;
    }
    explicit registered_string_in(const char *text) noexcept
        : handle(nvtxDomainRegisterStringA(domain::get<Domain>(), text)) {}
    explicit registered_string_in(const wchar_t *text) noexcept
        : handle(nvtxDomainRegisterStringW(domain::get<Domain>(), text)) {}
    template <class Letter>
    explicit registered_string_in(const std::basic_string<Letter> &text) noexcept
        : registered_string_in(text.c_str()) {}
    nvtxStringHandle_t get_handle() const noexcept {
        return handle;
    }

  private:
    nvtxStringHandle_t handle;
};

// It does not own its text.
class message {
  public:
    using value_type = nvtxMessageValue_t;
    message(const char *text) noexcept : type(NVTX_MESSAGE_TYPE_ASCII) {
        value.ascii = text;
    }
    message(const wchar_t *text) noexcept : type(NVTX_MESSAGE_TYPE_UNICODE) {
        value.unicode = text;
    }
    message(nvtxStringHandle_t text) noexcept : type(NVTX_MESSAGE_TYPE_REGISTERED) {
        value.registered = text;
    }
    template <class Letter> message(const std::basic_string<Letter> &text) noexcept : message(text.c_str()) {}
    template <class Letter> message(std::basic_string<Letter> &&) = delete;
    template <class Domain>
    message(const registered_string_in<Domain> &text) noexcept : message(text.get_handle()) {}
    value_type get_value() const noexcept {
        return value;
    }
    nvtxMessageType_t get_type() const noexcept {
        return type;
    }

  private:
    nvtxMessageType_t type;
    value_type value;
};

class payload {
  public:
    using value_type = nvtxEventAttributes_t::payload_t;
    explicit payload(uint64_t number) noexcept : type(NVTX_PAYLOAD_TYPE_UNSIGNED_INT64) {
        value.ullValue = number;
    }
    explicit payload(int64_t number) noexcept : type(NVTX_PAYLOAD_TYPE_INT64) {
        value.llValue = number;
    }
    explicit payload(double number) noexcept : type(NVTX_PAYLOAD_TYPE_DOUBLE) {
        value.dValue = number;
    }
    explicit payload(uint32_t number) noexcept : type(NVTX_PAYLOAD_TYPE_UNSIGNED_INT32) {
        value.uiValue = number;
    }
    explicit payload(int32_t number) noexcept : type(NVTX_PAYLOAD_TYPE_INT32) {
        value.iValue = number;
    }
    explicit payload(float number) noexcept : type(NVTX_PAYLOAD_TYPE_FLOAT) {
        value.fValue = number;
    }
    value_type get_value() const noexcept {
        return value;
    }
    nvtxPayloadType_t get_type() const noexcept {
        return type;
    }

  private:
    nvtxPayloadType_t type;
    value_type value{};
};

// Takes any of the above in any order. The first of each kind counts.
class event_attributes {
  public:
    using value_type = nvtxEventAttributes_t;
    constexpr event_attributes() noexcept : value{NVTX_VERSION, sizeof(value_type)} {}
    template <class... Rest>
    explicit event_attributes(const category &part, const Rest &...rest) noexcept
        : event_attributes(rest...) {
        value.category = part.get_id();
    }
    template <class... Rest>
    explicit event_attributes(const color &part, const Rest &...rest) noexcept : event_attributes(rest...) {
        value.colorType = part.get_type();
        value.color = part.get_value();
    }
    template <class... Rest>
    explicit event_attributes(const payload &part, const Rest &...rest) noexcept : event_attributes(rest...) {
        value.payloadType = part.get_type();
        value.payload = part.get_value();
    }
    template <class... Rest>
    explicit event_attributes(const message &part, const Rest &...rest) noexcept : event_attributes(rest...) {
        value.messageType = part.get_type();
        value.message = part.get_value();
    }
    constexpr const value_type *get() const noexcept {
        return &value;
    }

  private:
    value_type value;
};

// ---- Ranges and marks. Each takes an event_attributes, or what that takes. ----

template <class Domain = domain::global> class scoped_range_in {
  public:
    scoped_range_in() noexcept : scoped_range_in(event_attributes()) {}
    template <class... Parts> explicit scoped_range_in(const Parts &...parts) noexcept {
        nvtxDomainRangePushEx(domain::get<Domain>(), event_attributes(parts...).get());
    }
    scoped_range_in(const scoped_range_in &) = delete;
    scoped_range_in &operator=(const scoped_range_in &) = delete;
    ~scoped_range_in() noexcept {
        nvtxDomainRangePop(domain::get<Domain>());
    }
};

class range_handle {
  public:
    using value_type = nvtxRangeId_t;
    constexpr range_handle(decltype(nullptr) = nullptr) noexcept : value(0) {}
    constexpr explicit range_handle(value_type value) noexcept : value(value) {}
    constexpr explicit operator bool() const noexcept {
        return value != 0;
    }
    constexpr value_type get_value() const noexcept {
        return value;
    }
    friend constexpr bool operator==(range_handle left, range_handle right) noexcept {
        return left.value == right.value;
    }
    friend constexpr bool operator!=(range_handle left, range_handle right) noexcept {
        return !(left == right);
    }

  private:
    value_type value;
};

template <class Domain = domain::global, class... Parts>
range_handle start_range_in(const Parts &...parts) noexcept {
    return range_handle(nvtxDomainRangeStartEx(domain::get<Domain>(), event_attributes(parts...).get()));
}

template <class Domain = domain::global> void end_range_in(range_handle range) noexcept {
    nvtxDomainRangeEnd(domain::get<Domain>(), range.get_value());
}

template <class Domain = domain::global, class... Parts> void mark_in(const Parts &...parts) noexcept {
    nvtxDomainMarkEx(domain::get<Domain>(), event_attributes(parts...).get());
}

template <class Domain = domain::global> class unique_range_in {
  public:
    unique_range_in() noexcept : unique_range_in(event_attributes()) {}
    template <class... Parts>
    explicit unique_range_in(const Parts &...parts) noexcept : range(start_range_in<Domain>(parts...)) {}
    unique_range_in(unique_range_in &&other) noexcept {
        std::swap(range, other.range);
    }
    unique_range_in &operator=(unique_range_in &&other) noexcept {
        unique_range_in taken(std::move(other));
        std::swap(range, taken.range);
        return *this;
    }
    ~unique_range_in() noexcept {
        if (range)
            end_range_in<Domain>(range);
    }

  private:
    range_handle range;
};

using named_category = named_category_in<>;
using registered_string = registered_string_in<>;
using scoped_range = scoped_range_in<>;
using unique_range = unique_range_in<>;

template <class... Parts> range_handle start_range(const Parts &...parts) noexcept {
    return start_range_in<>(parts...);
}
inline void end_range(range_handle range) noexcept {
    end_range_in<>(range);
}
template <class... Parts> void mark(const Parts &...parts) noexcept {
    mark_in<>(parts...);
}

namespace detail {
template <class Domain> class function_range {
  public:
    function_range(bool is_wanted, const registered_string_in<Domain> &name) noexcept : is_open(is_wanted) {
        if (is_open)
            nvtxDomainRangePushEx(domain::get<Domain>(), event_attributes(name).get());
    }
    ~function_range() noexcept {
        if (is_open)
            nvtxDomainRangePop(domain::get<Domain>());
    }

  private:
    bool is_open;
};
} // namespace detail

} // namespace v1
} // namespace nvtx3

// A range with the name of the function, to the end of the scope.
#define NVTX3_FUNC_RANGE_IF_IN(Domain, condition)                                                            \
    static const ::nvtx3::registered_string_in<Domain> __nvtx_function_name(__func__);                       \
    const ::nvtx3::detail::function_range<Domain> __nvtx_function_range(bool(condition),                     \
                                                                        __nvtx_function_name);
#define NVTX3_FUNC_RANGE_IF(condition) NVTX3_FUNC_RANGE_IF_IN(::nvtx3::domain::global, condition)
#define NVTX3_FUNC_RANGE_IN(Domain) NVTX3_FUNC_RANGE_IF_IN(Domain, true)
#define NVTX3_FUNC_RANGE() NVTX3_FUNC_RANGE_IF(true)
#define NVTX3_V1_FUNC_RANGE_IF_IN NVTX3_FUNC_RANGE_IF_IN
#define NVTX3_V1_FUNC_RANGE_IF NVTX3_FUNC_RANGE_IF
#define NVTX3_V1_FUNC_RANGE_IN NVTX3_FUNC_RANGE_IN
#define NVTX3_V1_FUNC_RANGE NVTX3_FUNC_RANGE

#endif
