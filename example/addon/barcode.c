#include <node_api.h>

/* The EAN-13 check digit of twelve digits. */
static napi_value check_digit(napi_env env, napi_callback_info info) {
  size_t count = 1, length = 0;
  napi_value argument, result;
  char digits[13];
  int sum = 0;
  napi_get_cb_info(env, info, &count, &argument, NULL, NULL);
  napi_get_value_string_utf8(env, argument, digits, sizeof digits, &length);
  for (size_t i = 0; i < length; i++) sum += (digits[i] - '0') * (i % 2 ? 3 : 1);
  napi_create_int32(env, (10 - sum % 10) % 10, &result);
  return result;
}

NAPI_MODULE_INIT() {
  napi_value function;
  napi_create_function(env, "checkDigit", NAPI_AUTO_LENGTH, check_digit, NULL, &function);
  return function;
}
