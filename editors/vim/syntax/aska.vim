" Highlights ASKA. A built-in name is free for variables, so it is marked only where it is called.
if exists('b:current_syntax')
  finish
endif

syntax keyword askaConditional if else switch case default
syntax keyword askaRepeat for do while
syntax keyword askaStatement break continue continue0 goto return
syntax keyword askaStorageClass static export import
syntax keyword askaType void VPtr VoidPtr Float32 Float64 int32s
syntax match askaType /\v<([SU]Int(1|2|4|8|12|16|20|24|28|32|64|128|256))>/
syntax match askaType /\v<(Int(1|2|4|8|12|16|20|24|28|32|64|128|256)[su])>/
syntax match askaRegister /\v<([RPF][0-3][0-9A-F]|DR[0-9])>/
syntax keyword askaConstant null REVISION API_REG __LINE__ __FILE__ CONTINUE0 CONTINUE BREAK TOTHEN TOELSE TOENDIF
syntax match askaConstant /\v<(T_(VPTR|F32|F64)|T_[SU]INT(1|2|4|8|12|16|20|24|28|32|64|128|256))>/
syntax match askaConstant /\v<(MODE_(COL3|COL9|COL15|COL24|PSET|OR|XOR|AND|MON8)|INTERRUPT_(TIMER|KEY|SIGNAL))>/
syntax match askaConstant /\v<(TRAP_BAD_(WIDTH|SHIFT|ACCESS|ALLOC|FREE)|TRAP_STACK_(OVERFLOW|MISMATCH))>/
syntax match askaConstant /\v<(TRAP_(NONE|RANGE_OVERFLOW|DIVISION_BY_ZERO|TYPE_MISMATCH|OUT_OF_BOUNDS|API_ERROR))>/
syntax match askaConstant /\v<(TRAP_(DEAD_POINTER|UNINITIALISED))>/
syntax match askaInstruction /\v<((OR|XOR|AND|SBX|ADD|SUB|MUL|SHL|SAR|SHR|DIV|MOD|AFFINE|TSTZ|TSTNZ)I?)\ze\s*\(/
syntax match askaInstruction /\v<(F?CMP(E|NE|L|GE|LE|G)I?|PCMP(E|NE|L|GE|LE|G)|(CMPJ|CMPIJ|PCMPJ)(E|NE|L|GE|LE|G))\ze\s*\(/
syntax match askaInstruction /\v<([PF]?[LS]MEM(0|0PP)?|PA[PF]?[LS]MEM0?)\ze\s*\(/
syntax match askaInstruction /\v<((PADD|PCHK|PVIEW|FADD|FSUB|FMUL|FDIV)I?|FLIMM[0-3]?)\ze\s*\(/
syntax match askaInstruction /\v<(LIMM|LIMMW|CP|PLIMM|PCP|PNULL|PDIF|PLEN|FCP|CNVIF|CNVFI|FSQRT|FNEG|FABS)\ze\s*\(/
syntax match askaInstruction /\v<((TALLOC|TFREE|MALLOC|MFREE)I?|ENTER|LEAVE|CND|NOP|LB|LIDR|REMARK|XRET|XCALL)\ze\s*\(/
syntax match askaMacro /\v<(JMP|PJMP|CALL|CALLR|PCALL|RET|beginFunc0?|endFunc0?|LB0|GLB|ELB|EXPORT|IMPORT|IMPORT_CATCHING)\ze\s*\(/
syntax match askaMacro /\v<(GLOBALLABELS|LOCALLABELS|LOCAL|lbstk[0-5]|LOOP|ENDLOOP0?|SWITCH|ENDSWITCH|IF|(THEN|ELSE|ENDIF)0?)\ze\s*\(/
syntax match askaMacro /\v<(DATA|DAT_SA0?|DAT_END|D(1|2|4|8|12|16|20|24|28|32|64|128|256)B|DF32|DF64|DB|DWBE|DDBE|DDLE|DD)\ze\s*\(/
syntax match askaMacro /\v<(imm|bit|typ|dr|aska_code|WRAP|LOOSE|FORGET|PREFIX|FLOAT_BITS|VERBATIM|DI|OSECPU_HEADER)\ze\s*\(/
syntax match askaMacro /\v<(REM(0[0-79]|3[4-8]|01C0|01C1|01FF|0FC0)|DBGINFO1|PAD|PADDINGPREFIX|ALIGNPREFIX[01]|debugBreakPoint)\ze\s*\(/
syntax match askaFunction /\v<(sqrt|abs|wrap|len|malloc|free)\ze\s*\(/
syntax match askaFunction /\v<(api_(printf|drawPrintf|fail|writeBytes|readBytes|putcharRxx|malloc|malloc_initInt|mfree))\ze\s*\(/
syntax match askaFunction /\v<(api_(put|draw)String[023-6]?|api_(put|draw)String(Dec|Hex)[03-6]?(_2)?)\ze\s*\(/
syntax match askaFunction /\v<(api_(openWin0?|drawPoint|drawLine|drawPixels)|api_(fill|draw)(Rect|Oval))\ze\s*\(/
syntax match askaFunction /\v<(api_(setHandler|setTimer|maskInterrupts|clock|sleep|inkey|rand|end|exit))\ze\s*\(/
syntax match askaFunction /\v<((junk|jnuk)Api_\w+)\ze\s*\(/
syntax match askaFunction /\v<(floor|ceil|trunc|round|fmod|fmin|fmax|copysign|ldexp|ilogb|significand|isnan|isinf|isfinite|signbit)\ze\s*\(/
syntax match askaFunction /\v<(exp|expm1|log|log1p|log2|log10|pow|cbrt|hypot|sin|cos|tan|asin|acos|atan|atan2|sinh|cosh|tanh)\ze\s*\(/
syntax match askaFunction /\v<(fill|copy|reverse|sort|parseInt|parseFloat|intLength|floatLength)\ze\s*\(/
syntax match askaFunction /\v<(readLine|readWord|hasWord|readInt|readFloat|fillPolygon|drawPolygon|drawSprite|drawBitmap)\ze\s*\(/

syntax match askaNumber /\v(<\d[0-9_]*(\.\d*)?|\.\d+)([eE][-+]?\d+)?[fF]?/
syntax match askaNumber /\v<0[xX][0-9A-Fa-f_]+/
syntax match askaPreProc /\v^\s*#\s*(define|undef|include|if|ifdef|ifndef|elif|else|endif|error|warning|pragma|line)>/
syntax match askaPreProc /\v^\s*\%(define|undef|include)>/
syntax match askaPreProc /\v^\s*(#\s*(error|warning)>.*|[#%]\s*include\s*\<[^>]*\>)/
syntax match askaEscape /\v\\([abfnrtv\\'"]|\o{3}|\o|x\x+\.?)/ contained
syntax region askaString start=/"/ skip=/\\./ end=/"\|$/ contains=askaEscape
syntax region askaCharacter start=/'/ skip=/\\./ end=/'\|$/ contains=askaEscape
syntax keyword askaTodo TODO FIXME XXX contained
syntax match askaComment "//.*" contains=askaTodo,@Spell
syntax region askaComment start="/\*" end="\*/" contains=askaTodo,@Spell
syntax sync ccomment askaComment minlines=100

highlight default link askaConditional Conditional
highlight default link askaRepeat Repeat
highlight default link askaStatement Statement
highlight default link askaStorageClass StorageClass
highlight default link askaType Type
highlight default link askaRegister Identifier
highlight default link askaConstant Constant
highlight default link askaInstruction Keyword
highlight default link askaMacro Macro
highlight default link askaFunction Function
highlight default link askaPreProc PreProc
highlight default link askaNumber Number
highlight default link askaEscape SpecialChar
highlight default link askaString String
highlight default link askaCharacter Character
highlight default link askaTodo Todo
highlight default link askaComment Comment

let b:current_syntax = 'aska'
