" Highlights Essen. A built-in name is free for variables, so it is marked only where it is called.
if exists('b:current_syntax')
  finish
endif

syntax keyword essenConditional if else
syntax keyword essenRepeat for while
syntax keyword essenStatement break continue goto return
syntax keyword essenKeyword func
syntax keyword essenBoolean true false
syntax match essenConstant /\v<(KEY_(LEFT|UP|RIGHT|DOWN|ENTER|ESC))>/
syntax match essenFunction /\v<(int|float|abs|sqrt|min|max|wadd|wsub|wmul|wshl|ushr|rgb|len|array|free|assert|debugBreakPoint)\ze\s*\(/
syntax match essenFunction /\v<(print|printf|putchar|getchar|inkey|rand|exit|sleep)\ze\s*\(/
syntax match essenFunction /\v<(openWin|setPix|drawLine|drawStr|fillRect|drawRect|fillOval|drawOval)\ze\s*\(/
syntax match essenFunction /\v<(floor|ceil|trunc|round|fmod|fmin|fmax|copysign|ldexp|ilogb|significand|isnan|isinf|isfinite|signbit)\ze\s*\(/
syntax match essenFunction /\v<(exp|expm1|log|log1p|log2|log10|pow|cbrt|hypot|sin|cos|tan|asin|acos|atan|atan2|sinh|cosh|tanh)\ze\s*\(/
syntax match essenFunction /\v<(fill|copy|reverse|sort|parseInt|parseFloat|intLength|floatLength)\ze\s*\(/
syntax match essenFunction /\v<(readLine|readWord|hasWord|readInt|readFloat|fillPolygon|drawPolygon|drawSprite|drawBitmap)\ze\s*\(/

syntax match essenType /\v(<array\s*\(\s*)@40<=(int|float|i8|u8|i16|u16|i32|u32)>/
syntax match essenStorageClass /#\|:==/
syntax match essenRegister /\v\$[if](0\d|1[0-5])>/
syntax match essenNumber /\v<(0[xX]\x+|0[bB][01]+|\d+(\.\d+)?([eE][-+]?\d+)?)>/
syntax match essenEscape /\v\\([ntr\\'"]|x\x\x)/ contained
syntax region essenString start=/"/ skip=/\\./ end=/"\|$/ contains=essenEscape
syntax region essenCharacter start=/'/ skip=/\\./ end=/'\|$/ contains=essenEscape
syntax keyword essenTodo TODO FIXME XXX contained
syntax match essenComment "//.*" contains=essenTodo,@Spell
syntax region essenComment start="/\*" end="\*/" contains=essenTodo,@Spell
syntax sync ccomment essenComment minlines=100

highlight default link essenConditional Conditional
highlight default link essenRepeat Repeat
highlight default link essenStatement Statement
highlight default link essenKeyword Keyword
highlight default link essenBoolean Boolean
highlight default link essenConstant Constant
highlight default link essenFunction Function
highlight default link essenType Type
highlight default link essenStorageClass StorageClass
highlight default link essenRegister Identifier
highlight default link essenNumber Number
highlight default link essenEscape SpecialChar
highlight default link essenString String
highlight default link essenCharacter Character
highlight default link essenTodo Todo
highlight default link essenComment Comment

let b:current_syntax = 'essen'
